import { own } from '../json/json.ts';
import type { PhraseName } from '../language/phrases.ts';
import type { Question } from './state.ts';
import type { Turn } from './turn.ts';

interface MessageExtras {
  buttons?: string[];
  sources?: string[];
  roundOf?: string;
}

/** The one place where the bot sends a message. */
export function say(turn: Turn, agent: string, text: string, extras: MessageExtras = {}): void {
  const { buttons = [], sources = [], roundOf } = extras;
  if (text.trim() === '' && buttons.length === 0) return;
  addToTranscript(turn, agent, text, roundOf);
  if (buttons.length > 0) turn.state.buttons = buttons.map((title) => ({ title }));
  turn.emit({
    type: 'message',
    agent,
    text,
    ...(buttons.length > 0 && { buttons }),
    ...(sources.length > 0 && { sources }),
  });
}

export function addToTranscript(turn: Turn, agent: string, text: string, roundOf?: string): void {
  turn.state.transcript.push({ kind: 'bot', agent, text, ...(roundOf && { roundOf }) });
}

/** Says the task's own words. They cite what was looked up, and are its question if it waits next. */
export function sayInTask(
  turn: Turn,
  agent: string,
  text: string,
  buttons: string[] = [],
): Question {
  say(turn, agent, text, { buttons, sources: takeSources(turn) });
  return (turn.speech.question = { text, buttons });
}

/** A new task starts, and what the last one said is no question of its own. */
export function forgetQuestion({ speech }: Turn): void {
  delete speech.question;
}

export function addSources({ speech }: Turn, sources: string[]): void {
  speech.sources.push(...sources);
}

/** The sources that no message has cited yet. */
export function takeSources({ speech }: Turn): string[] {
  return [...new Set(speech.sources.splice(0))];
}

/** One of the runtime's own sentences, in the bot's wording if it has one. */
export function phrase(
  { bot, reader }: Turn,
  name: PhraseName,
  values: Record<string, string> = {},
): string {
  const wording = bot.phrases[name] ?? reader.language.phrases[name];
  return wording.replace(/\$\{\s*(\w+)\s*\}/g, (whole, key: string) => own(values, key) ?? whole);
}

export function sayPhrase(turn: Turn, agent: string, name: PhraseName, buttons?: string[]): void {
  say(turn, agent, phrase(turn, name), { buttons });
}

/** A failure that ends several agents in a row gets one apology. */
export function apologise(turn: Turn, agent: string, name: PhraseName): void {
  if (!turn.speech.hasApologised) sayPhrase(turn, agent, name);
  skipApology(turn);
}

/** Other words have told the user of the failure. */
export function skipApology({ speech }: Turn): void {
  speech.hasApologised = true;
}

/** Whether the turn began with a message, and the bot has said nothing since. */
export function owesReply({ input, state }: Turn): boolean {
  const last = state.transcript.findLast(({ kind }) => kind === 'user' || kind === 'bot');
  return input.kind === 'message' && last?.kind === 'user';
}
