import { shortHash } from '../collections.ts';
import { own } from '../json/json.ts';
import { phraseOf, type PhraseName } from '../language/phrases.ts';
import { fillIn } from '../language/words.ts';
import { labelOf } from '../program/languages.ts';
import type { Frame, Question, State } from './state.ts';
import type { Turn } from './turn.ts';

interface MessageExtras {
  buttons?: string[];
  sources?: string[];
  roundOf?: string;
  isAside?: true;
}

/** The placeholders that hold the names of args and tools, as in "send money (50, Ann), log". */
const NAMING = ['arg', 'tool', 'actions'];
const NAME = /(?<=^|, )[\p{L}\p{N}_ -]*[\p{L}\p{N}]/gu;

/** The one place where the bot sends a message. */
export function say(turn: Turn, agent: string, text: string, extras: MessageExtras = {}): void {
  const { state } = turn;
  const { buttons = [], sources = [], roundOf, isAside } = extras;
  if (text.trim() === '' && buttons.length === 0) return;
  state.transcript.push({
    kind: 'bot',
    agent,
    text,
    ...(roundOf && { roundOf }),
    ...(isAside && { isAside }),
  });
  // Buttons that are on offer stay the open question, whatever is said after them.
  const isQuestion = buttons.length > 0 || (state.buttons.length === 0 && !isAside);
  if (isQuestion) openQuestion(state, text, buttons);
  turn.emit({
    type: 'message',
    agent,
    text,
    ...(buttons.length > 0 && { buttons, question: state.question }),
    ...(sources.length > 0 && { sources }),
  });
}

/** Returns its id, which stays the same if the question is repeated before a message is taken. */
export function openQuestion(state: State, text: string, buttons: string[]): string {
  state.buttons = buttons.map((title) => ({ title }));
  return (state.question = `${state.askedIn ?? 0}.${shortHash(JSON.stringify([text, buttons]))}`);
}

/** Says the task's own words. They cite what was looked up, and are its question if it waits next. */
export function sayInTask(turn: Turn, agent: string, words: string | Question): Question {
  const question = typeof words === 'string' ? { text: words, buttons: [] } : words;
  say(turn, agent, question.text, { buttons: question.buttons, sources: takeSources(turn) });
  return (turn.speech.question = question);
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
  { bot }: Turn,
  name: PhraseName,
  values: Record<string, string> = {},
): string {
  return fillIn(phraseOf(bot, name), (key, whole) => {
    const value = own(values, key) ?? whole;
    return NAMING.includes(key) ? value.replace(NAME, (each) => labelOf(bot, each)) : value;
  });
}

export function sayPhrase(turn: Turn, agent: string, name: PhraseName, buttons?: string[]): void {
  say(turn, agent, phrase(turn, name), { buttons });
}

/** A remark to the user that no model sees. */
export function sayAside(
  turn: Turn,
  agent: string,
  name: PhraseName,
  values?: Record<string, string>,
): void {
  say(turn, agent, phrase(turn, name, values), { isAside: true });
}

/** Says that nothing was done. A bot's own `cancelled` covers a refusal too. */
export function tellOfRefusal(turn: Turn, agent: string): void {
  const { cancelled, declined } = turn.bot.phrases;
  sayPhrase(turn, agent, cancelled && !declined ? 'cancelled' : 'declined');
}

/** A task has failed or was given up, and the user must not think that what it did was too. */
export function tellOfEffects(turn: Turn, { agent, effects }: Frame): void {
  if (effects) sayAside(turn, agent, 'still_stands', { actions: effects.join(', ') });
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
