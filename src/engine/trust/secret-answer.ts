import type { Json } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { isFindable } from '../../language/reader.ts';
import { outside } from '../../language/values/spans.ts';
import { isSensitive } from '../../program/hidden.ts';
import { parseArg } from '../args.ts';
import { currentTask, userWaitOf } from '../state.ts';
import type { Turn } from '../turn.ts';

/* Reads the answer to a sensitive question. Unless it is plainly about something else, it is hidden. */

const MAX_CHARACTERS = 4000;
/** Shorter than this, words are taken for a try at the value. */
const WORDS_IN_A_SENTENCE = 3;
const DIGIT = /\p{N}/u;

/** The value in an answer, `None` for a failed try at it, or undefined if the message is about something else. */
export function secretIn(turn: Turn, variable: string, text: string): Json | undefined {
  if (text === '' || text.length > MAX_CHARACTERS) return null;
  if (DIGIT.test(text) ? correctsAnotherArg(turn, variable, text) : isCommand(turn, text))
    return undefined;
  const { value, error } = parseArg(turn, variable, text);
  if (error === undefined) return leavesDigits(turn, variable, text, value) ? null : value;
  const words = turn.reader.language.wordsOf(text);
  const hasNumber = DIGIT.test(text) || words.filter((word) => isNumber(turn, word)).length > 1;
  const isSentence = /\s/.test(text) && words.length >= WORDS_IN_A_SENTENCE;
  return isSentence && !hasNumber ? undefined : null;
}

/**
 * The sensitive variable that a message is for, though a person or an event has cut in on its question.
 * Once they have spoken, only a valid value with a digit counts, alone or nearly so.
 */
export function secretMeantForBot(turn: Turn, text: string): string | undefined {
  const { bot, state } = turn;
  const wait = state.stack.map(userWaitOf).findLast((each) => each?.for === 'value' && each.secret);
  if (wait?.for !== 'value' || !wait.secret || !bot.variables.has(wait.secret)) return undefined;
  const value = secretIn(turn, wait.secret, text);
  const last = state.transcript.findLast(({ kind }) => kind === 'bot' || kind === 'person');
  const isStillAsked = last?.kind === 'bot' && last.text === wait.question?.text;
  const mostWords = isFindable(bot.variables.get(wait.secret)?.schema ?? {})
    ? WORDS_IN_A_SENTENCE
    : 1;
  const isValue =
    (value ?? null) !== null && DIGIT.test(text) && text.split(/\s+/).length <= mostWords;
  const isTry = isStillAsked ? value !== undefined : isValue;
  return isTry ? wait.secret : undefined;
}

function isCommand({ bot, state, reader: { language } }: Turn, text: string): boolean {
  const { isCancelling, isSkipping, isClearNo, isAskingToRepeat, isSameWording } = language;
  const known = [
    ...state.buttons.map(({ title }) => title),
    ...[...bot.agents.values()].flatMap(({ examples }) => examples),
  ];
  return (
    [isCancelling, isSkipping, isClearNo, isAskingToRepeat].some((is) => is(text)) ||
    (bot.escalation !== undefined && language.isAskingForPerson(text)) ||
    known.some((words) => isSameWording(text, words))
  );
}

/** "Sorry, it's P22222": the only digits are a new value for a code, a phone number or the like. */
function correctsAnotherArg(turn: Turn, asked: string, text: string): boolean {
  const { bot, state, reader } = turn;
  const answered = currentTask(state.stack)
    .flatMap(({ agent }) => bot.agents.get(agent)?.args ?? [])
    .filter(
      ({ variable }) => state.values[variable]?.from === 'user' && !isSensitive(bot, variable),
    );
  return answered.some(({ variable }) => {
    const schema = bot.variables.get(variable)?.schema ?? {};
    // A mistyped PIN could be an amount, a date or a time.
    const isCode =
      schema.pattern !== undefined || schema.format === 'phone' || schema.format === 'email';
    return (isCode ? reader.find(text, schema) : []).some((found) => {
      const [written, rest] = [text.slice(found.start, found.end), outside(text, found)];
      return /\p{L}/u.test(rest) && !DIGIT.test(rest) && !isWholeValue(turn, asked, written);
    });
  });
}

function isWholeValue(turn: Turn, variable: string, text: string): boolean {
  const { value, error } = parseArg(turn, variable, text);
  return error === undefined && !leavesDigits(turn, variable, text, value);
}

/** The last four digits of a phone number are no PIN, and a wrong try may count against the user. */
function leavesDigits({ bot }: Turn, variable: string, text: string, value: Json): boolean {
  const schema = bot.variables.get(variable)?.schema ?? {};
  const count = (each: string): number => each.match(/\p{N}/gu)?.length ?? 0;
  return schema.pattern !== undefined && count(text) > count(show(value));
}

function isNumber({ reader }: Turn, word: string): boolean {
  return reader.find(word, { type: 'number' }).length > 0;
}
