import type { Json } from '../../json/json.ts';
import { hidesInput, sensitiveVariablesOf } from '../../program/hidden.ts';
import { asksFor, parseArg, placeholderOf } from '../args.ts';
import { say } from '../speech.ts';
import { secretAskedFor } from '../state.ts';
import { checkInput } from '../trust/guardrails.ts';
import { maskMessage } from '../trust/mask.ts';
import type { Turn } from '../turn.ts';
import { applyExtraction } from './extraction.ts';
import { CLICK } from './messages.ts';
import type { ScheduledTurn } from './scheduled-turn.ts';
import { runningAgent } from './stack.ts';

/* What happens to a message before anything else reads it. */

/** Shorter than this, words at a sensitive question are taken for a try at the value. */
const WORDS_IN_A_SENTENCE = 3;
const MAX_SECRET_CHARACTERS = 4000;

/** Replaces the turn's message with one that is safe to keep, and to show to a model. */
export async function screenMessage(turn: ScheduledTurn): Promise<'passed' | 'blocked'> {
  const { bot, state, input } = turn;
  const variable = secretAskedFor(state);
  if (input.kind !== 'message' || (!hidesInput(bot) && variable === undefined)) return 'passed';
  const keep = (text: string): void => {
    turn.input = { ...input, text };
    turn.emit({ type: 'input', text, ...(text !== input.text && { isChanged: true }) });
  };

  const value = variable === undefined ? undefined : secretIn(turn, variable, input.text.trim());
  if (variable !== undefined && value !== undefined) {
    turn.secretAnswer = { variable, value };
    keep(placeholderOf(bot, variable));
    return 'passed';
  }
  // An answer to a closed question runs nothing, and that question may have been a sensitive one.
  const isLate = input.question !== undefined && input.question !== state.question;
  if (isLate && sensitiveVariablesOf(bot).length > 0 && !CLICK.test(input.text)) {
    keep('…');
    return 'passed';
  }
  const { text: masked, changed } = maskMessage(turn, input.text);
  turn.changedSecrets = changed;
  const { text, isBlocked } = await checkInput(turn, masked);
  keep(isBlocked ? masked : text);
  // Neither the message nor this reply reaches a model, and the open question stays open.
  if (isBlocked) say(turn, runningAgent(turn), text, { isAside: true });
  return isBlocked ? 'blocked' : 'passed';
}

/** The user can't see which value a placeholder stands for, so a new one sends the task back to its `ask`. */
export function correctSecrets(turn: ScheduledTurn): void {
  const variables = (turn.changedSecrets ?? []).filter((variable) => asksFor(turn, variable));
  if (variables.length === 0) return;
  const args = Object.fromEntries(variables.map((variable) => [variable, null]));
  if (applyExtraction(turn, { args, claims: {}, corrects: true })) turn.unread = undefined;
}

/** The value in an answer, `None` for a failed try at it, or undefined if the message is about something else. */
function secretIn(turn: Turn, variable: string, text: string): Json | undefined {
  if (text.length > MAX_SECRET_CHARACTERS) return null;
  const { language } = turn.reader;
  const { isCancelling, isSkipping, isClearNo, isAskingToRepeat, isSameWording, wordsOf } =
    language;
  const hasDigit = /\p{N}/u.test(text);
  const isCommand =
    [isCancelling, isSkipping, isClearNo, isAskingToRepeat].some((is) => is(text)) ||
    turn.state.buttons.some(({ title }) => isSameWording(text, title));
  if (!hasDigit && (isCommand || CLICK.test(text))) return undefined;

  const { value, error } = parseArg(turn, variable, text);
  if (error === undefined && text !== '') return value;
  const hasNumber = hasDigit || turn.reader.find(text, { type: 'number' }).length > 0;
  const isSentence = /\s/.test(text) && wordsOf(text).length >= WORDS_IN_A_SENTENCE;
  return isSentence && !hasNumber ? undefined : null;
}
