import { shortHash } from '../collections.ts';
import { own } from '../json/json.ts';
import { phraseOf, type PhraseName } from '../language/phrases.ts';
import { fillIn } from '../language/words.ts';
import { withValues, type TextRange, type Words } from '../markdown/literal.ts';
import type { Expression } from '../program/expression.ts';
import { labelOf } from '../program/languages.ts';
import { evaluateWords } from './evaluate.ts';
import type { Citations } from './ports.ts';
import { currentTask, userWords, type Frame, type Question, type State } from './state.ts';
import type { Turn } from './turn.ts';

interface MessageExtras extends Partial<Citations> {
  buttons?: string[];
  /** For words of an earlier turn or of a fork. Those of `wording` and `phrase` need none. */
  literal?: TextRange[];
  roundOf?: string;
  isAside?: true;
}

/** The placeholders that hold the names of args and tools, as in "send money (50, Ann), log". */
const NAMING = ['arg', 'tool', 'actions'];
const NAME = /(?<=^|, )[\p{L}\p{N}_ -]*[\p{L}\p{N}]/gu;

/** The one place where the bot sends a message. */
export function say(turn: Turn, agent: string, text: string, extras: MessageExtras = {}): void {
  const { state } = turn;
  const { buttons = [], sources = [], sourceTitles, roundOf, isAside } = extras;
  const literal = extras.literal ?? turn.speech.literal.get(text);
  if (text.trim() === '' && buttons.length === 0) return;
  state.transcript.push({
    kind: 'bot',
    agent,
    text,
    ...(literal && { literal }),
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
    ...(literal && { literal }),
    ...(buttons.length > 0 && { buttons, question: state.question }),
    ...(sources.length > 0 && { sources, sourceTitles }),
  });
}

/** An author's reply, filled in. Whoever says it in this turn says its values as plain text. */
export function wording(turn: Turn, template: Expression): string {
  return noted(turn, evaluateWords(turn, template));
}

/** The same for a reply that the runtime puts together. */
export function composed(turn: Turn, write: Parameters<typeof withValues>[0]): string {
  return noted(turn, withValues(write));
}

/** Replies travel as strings, in results too, so their literal parts are kept by their text. */
function noted({ speech }: Turn, { text, literal }: Words): string {
  if (literal) speech.literal.set(text, literal);
  else speech.literal.delete(text);
  return text;
}

/** Returns its id, which stays the same if the question is repeated before a message is taken. */
export function openQuestion(state: State, text: string, buttons: string[]): string {
  state.buttons = buttons.map((title) => ({ title }));
  return (state.question = `${state.askedIn ?? 0}.${shortHash(JSON.stringify([text, buttons]))}`);
}

/** Says the task's own words. They cite what was looked up, and are its question if it waits next. */
export function sayInTask(turn: Turn, agent: string, words: string | Question): Question {
  const question: Question = typeof words === 'string' ? { text: words, buttons: [] } : words;
  const { text, buttons, literal = turn.speech.literal.get(text) } = question;
  say(turn, agent, text, { buttons, literal, ...takeSources(turn) });
  return (turn.speech.question = { ...question, ...(literal && { literal }) });
}

/** A new task starts, and what the last one said is no question of its own. */
export function forgetQuestion({ speech }: Turn): void {
  delete speech.question;
}

export function addSources({ speech }: Turn, cited: Citations): void {
  speech.cited.push(cited);
}

/** The sources that no message has cited yet. */
export function takeSources({ speech }: Turn): Citations {
  const cited = speech.cited.splice(0);
  return {
    sources: [...new Set(cited.flatMap(({ sources }) => sources))],
    sourceTitles: Object.fromEntries(
      cited.flatMap((each) => Object.entries(each.sourceTitles ?? {})),
    ),
  };
}

/** One of the runtime's own sentences, in the bot's wording if it has one. */
export function phrase(turn: Turn, name: PhraseName, values: Record<string, string> = {}): string {
  const { bot } = turn;
  return composed(turn, (asValue) =>
    fillIn(phraseOf(bot, name), (key, whole) => {
      const value = own(values, key) ?? whole;
      const isName = NAMING.includes(key);
      return asValue(isName ? value.replace(NAME, (each) => labelOf(bot, each)) : value);
    }),
  );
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
export function tellOfEffects(turn: Turn, { agent, effects = [] }: Frame): void {
  // A turn that is stopped names its own tools when it ends.
  const named = turn.signal.aborted ? [...turn.completedTools].map(actionOf) : [];
  const untold = effects.filter((effect) => !named.includes(effect.replace(/ \(.*/s, '')));
  if (untold.length > 0) sayAside(turn, agent, 'still_stands', { actions: untold.join(', ') });
}

/** A tool as a user is told of it. */
export function actionOf(tool: string): string {
  return tool.replaceAll('_', ' ');
}

/** A failure that ends several agents in a row gets one apology. */
export function apologise(turn: Turn, agent: string, name: PhraseName): void {
  if (name === 'no_answer') noteMiss(turn);
  if (isUnseen(turn.state)) return;
  if (!turn.speech.hasApologised) sayPhrase(turn, agent, name);
  skipApology(turn);
}

/** The current task is an event's handler that the user knows nothing of. */
export function isUnseen(state: State): boolean {
  const [root] = currentTask(state.stack);
  return root?.entry === 'event' && !hasSpokenSince(state, root.since);
}

export function hasSpokenSince({ transcript }: State, length: number): boolean {
  return transcript.slice(length).some(({ kind }) => kind === 'bot');
}

/** Nothing has understood the message. A greeting or a "hold on" does not count. */
export function noteMiss({ input, state, reader, speech }: Turn): void {
  if (input.kind === 'message' && !reader.language.isSmallTalk(userWords(state)))
    speech.hasMissed = true;
}

/** Other words have told the user of the failure. */
export function skipApology({ speech }: Turn): void {
  speech.hasApologised = true;
}

/** Whether the turn began with a message, and the bot has said nothing since. */
export function owesReply({ input, state }: Turn): boolean {
  const last = state.transcript.findLast(({ kind }) => kind === 'user' || kind === 'bot');
  return input.kind === 'message' && last?.kind === 'user' && !state.escalation;
}
