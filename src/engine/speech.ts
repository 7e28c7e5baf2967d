import { own } from '../json/json.ts';
import { show } from '../json/show.ts';
import type { PhraseName } from '../language/phrases.ts';
import type { Frame, Question } from './state.ts';
import type { Turn } from './turn.ts';

interface Extras {
  buttons?: string[];
  sources?: string[];
  roundOf?: string;
}

/** The one place where the bot says something. */
export function say(turn: Turn, agent: string, text: string, extras: Extras = {}): void {
  const { buttons = [], sources = [], roundOf } = extras;
  if (text.trim() === '' && buttons.length === 0) return;
  record(turn, agent, text, roundOf);
  if (buttons.length > 0) turn.state.buttons = buttons.map((title) => ({ title }));
  turn.emit({
    type: 'message',
    agent,
    text,
    ...(buttons.length > 0 && { buttons }),
    ...(sources.length > 0 && { sources }),
  });
}

export function record(turn: Turn, agent: string, text: string, roundOf?: string): void {
  turn.state.transcript.push({ kind: 'bot', agent, text, ...(roundOf && { roundOf }) });
  turn.hasActed = true;
  turn.owesReply = false;
}

/** Says an agent's own words, which become its open question if it waits next. */
export function speak(turn: Turn, agent: string, words: Question): void {
  say(turn, agent, words.text, { buttons: words.buttons, sources: citations(turn) });
  turn.lastSaid = words;
}

/** Each is cited once. */
export function citations(turn: Turn): string[] {
  return [...new Set(turn.consulted.splice(0))];
}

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

/** A failure that ends several agents in a row is still one apology. */
export function apologise(turn: Turn, agent: string, name: PhraseName): void {
  if (!turn.apologised) sayPhrase(turn, agent, name);
  turn.apologised = true;
}

/** Breaks the silence when no agent had anything to say to a message. */
export function acknowledge(turn: Turn, agent: string): void {
  const { misses, alone, results } = turn.state;
  // An agent that runs alone has no caller to read what it returns.
  const result = alone === undefined ? undefined : results[`agent:${alone}`]?.result;
  if (misses > 0) sayPhrase(turn, agent, 'fallback');
  else if (show(result ?? null) !== '') say(turn, alone ?? agent, show(result ?? null));
  else sayPhrase(turn, agent, turn.taskEnded === 'error' ? 'failed' : 'done');
}

/** Waits for the user. After an interruption, the open question is asked again first. */
export function awaitUser(turn: Turn, frame: Frame): 'wait' {
  if (frame.interrupted) {
    if (frame.question) speak(turn, frame.agent, frame.question);
    delete frame.interrupted;
  } else if (turn.lastSaid) {
    frame.question = turn.lastSaid;
  }
  return 'wait';
}
