import { append } from '../../collections.ts';
import type { JsonObject } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import type { Language } from '../../language/language.ts';
import { nameInAnswer, nameInSentence } from '../../language/names.ts';
import { isFindable } from '../../language/reader.ts';
import type { Found } from '../../language/values/spans.ts';
import { isSame, readArg } from '../args.ts';
import type { Extracted } from '../state.ts';
import type { OpenArg } from './lookahead.ts';
import { claimsMade } from './offline-claims.ts';
import { verdicts, type ExpectedValue, type Reading, type Task } from './situation.ts';

const MAX_LENGTH_FOR_NAMES = 500;

export function extractOffline(reading: Reading, task: Task, text: string): Extracted {
  return {
    args: argsOffline(reading, task, text),
    claims: verdicts(task.lookahead, claimsMade(reading, task.lookahead.claims, text)),
    ...(reading.reader.language.isCorrecting(text) && { corrects: true }),
  };
}

/** The args that a message gives or corrects, by their types, their names and the open question. */
export function argsOffline(reading: Reading, task: Task, text: string): JsonObject {
  const { language } = reading.reader;
  if (language.isStalling(text)) return {};
  const { args } = task.lookahead;
  const asked = task.asked ?? argAskedFor(reading, task);
  const corrects = task.isConfirming === true || language.isCorrecting(text);
  const asksForText = asked !== undefined && !isTyped(asked);
  const asksForName = asksForText && holdsName(asked, language, task.question);
  // "12 Main Street" is one answer, so its number must not fill another arg.
  if (asksForText && !asksForName && !language.isSurelyCorrecting(text))
    return { [asked.variable]: text.trim() };

  const { values, rest } = typedArgsIn(reading, args, text, { asked, corrects });
  const forName = asksForName ? asked : argForName(reading, args, text, corrects);
  const name = forName && nameFor(forName, task, { text, rest }, { asked, corrects }, language);
  if (forName && name !== undefined) values[forName.variable] = name;
  if (Object.keys(values).length > 0) return values;
  if (!corrects) return {};

  // "Change the amount" clears the arg, so that the bot asks for it again.
  const toAskAgain = args.filter((arg) => !isEmpty(reading, arg) && isNamedIn(text, arg, language));
  if (toAskAgain.length > 0)
    return Object.fromEntries(toAskAgain.map(({ variable }) => [variable, null]));

  // It only sounded like a correction, as "wrong size" does.
  if (!asksForText) return {};
  if (!asksForName) return { [asked.variable]: text.trim() };
  const answer = language.isSmallTalk(text)
    ? undefined
    : nameInAnswer(text, vocabularyOf(task), language);
  return answer === undefined ? {} : { [asked.variable]: answer };
}

/** The arg that a name is for when none was asked for: the one mentioned, or the only one open. */
function argForName(
  reading: Reading,
  args: OpenArg[],
  text: string,
  corrects: boolean,
): OpenArg | undefined {
  const { language } = reading.reader;
  const names = args.filter((arg) => !isTyped(arg) && holdsName(arg, language));
  const mentioned = names.filter((arg) => isNamedIn(text, arg, language));
  const open = names.filter((arg) => corrects || isEmpty(reading, arg));
  return [mentioned, open].find((each) => each.length === 1)?.[0];
}

/** The name in the `rest` of a message. If none is expected, it must be capitalised. */
function nameFor(
  arg: OpenArg,
  task: Task,
  { text, rest }: { text: string; rest: string },
  { asked, corrects }: ExpectedValue,
  language: Language,
): string | undefined {
  if (rest.length > MAX_LENGTH_FOR_NAMES || language.isSmallTalk(rest)) return undefined;
  const isAnswer = arg === asked && !corrects;
  const isExpected = isAnswer || corrects || rest !== text;
  const vocabulary = vocabularyOf(task);
  return (
    (isAnswer ? nameInAnswer(rest, vocabulary, language) : undefined) ??
    nameInSentence(rest, vocabulary, language, { isExpected })
  );
}

/** The arg that a `user` step most likely asks for: one that its question names, or one read next. */
function argAskedFor(
  reading: Reading,
  { lookahead, question, isConfirming }: Task,
): OpenArg | undefined {
  if (question === undefined || isConfirming || lookahead.claims.length > 0) return undefined;
  const isNamed = (arg: OpenArg): boolean => isNamedIn(question, arg, reading.reader.language);
  const isRead = ({ variable }: OpenArg): boolean => lookahead.reads.includes(variable);
  const empty = lookahead.args.filter((arg) => isEmpty(reading, arg));
  return (
    empty.find(isNamed) ??
    empty.find(isRead) ??
    lookahead.args.find(isNamed) ??
    empty[0] ??
    lookahead.args.find(isRead)
  );
}

/** The task's own words, which are not taken for names. */
function vocabularyOf({ agent, lookahead }: Task): string[] {
  return [agent.name, agent.description, ...lookahead.args.map(({ name }) => name)];
}

/** Whether the arg holds the name of a person or a place, judged by what its author wrote. */
function holdsName(
  { name, schema }: OpenArg,
  { wordsOf, names }: Language,
  question = '',
): boolean {
  return (
    wordsOf(`${name} ${show(schema.description ?? null)}`).some(names.isNameLabel) ||
    wordsOf(question).some(names.asksForName)
  );
}

/** The words that a message has for each typed arg, and the rest of the message. */
function typedArgsIn(
  reading: Reading,
  args: OpenArg[],
  text: string,
  expectation: ExpectedValue,
): { values: JsonObject; rest: string } {
  const values: JsonObject = {};
  let rest = text;
  for (const group of groupByType(args.filter(isTyped))) {
    for (const [{ variable }, found] of assignValues(reading, group, rest, expectation)) {
      values[variable] = wordsFor(found, text);
      rest = found.reduce(blankOut, rest);
    }
  }
  return { values, rest };
}

/** Words with several readings are passed on whole, so that the user is asked which. */
function wordsFor(found: Found[], text: string): string {
  const [only, ...others] = found.flatMap(({ readings }) => readings);
  return only && others.length === 0 ? only.title : text.slice(found[0]?.start, found.at(-1)?.end);
}

/** Replaces a value with a comma and spaces, so that no index changes. */
function blankOut(text: string, { start, end }: Found): string {
  return text.slice(0, start) + ','.padEnd(end - start) + text.slice(end);
}

/** Groups args that accept the same words. Numbers come last, since a code or a date may hold one. */
function groupByType(args: OpenArg[]): OpenArg[][] {
  const groups = new Map<string, OpenArg[]>();
  for (const arg of args) {
    const { type, format, pattern, enum: members, items } = arg.schema;
    const isNumber = (type === 'number' || type === 'integer') && !members;
    const key = isNumber ? 'number' : JSON.stringify([type, format, pattern, members, items]);
    append(groups, key, arg);
  }
  return [...groups]
    .sort(([a], [b]) => Number(a === 'number') - Number(b === 'number'))
    .map(([, each]) => each);
}

/** Assigns the values of one type to the args of that type. A value that fits several goes to none. */
function assignValues(
  reading: Reading,
  group: OpenArg[],
  text: string,
  expectation: ExpectedValue,
): Map<OpenArg, Found[]> {
  const assigned = new Map<OpenArg, Found[]>();
  const unlabelled: Found[] = [];
  for (const found of newValuesIn(reading, group, text, expectation)) {
    const labelled =
      group.length > 1 &&
      group.find((arg) => isLabelled(text, found, arg, group, reading.reader.language));
    if (labelled && !assigned.has(labelled)) assigned.set(labelled, [found]);
    else unlabelled.push(found);
  }

  const free = group.filter((arg) => !assigned.has(arg));
  const [only, ...others] = likeliestArgs(reading, free, expectation);
  if (only && others.length === 0 && unlabelled.length > 0) assigned.set(only, unlabelled);
  return assigned;
}

/** The values of the group's type. The 20 in "50, not 20" or "change 20 to 50" is left out. */
function newValuesIn(
  { reader, state }: Reading,
  group: OpenArg[],
  text: string,
  { asked, corrects }: ExpectedValue,
): Found[] {
  const arg = group.find((each) => each === asked) ?? group[0];
  // A yes or no can only answer the open question.
  if (!arg || (arg.schema.type === 'boolean' && arg !== asked)) return [];

  const all = reader.find(text, arg.schema);
  const held = group.map(({ variable }) => readArg(state, variable));
  const isOld = ({ readings }: Found): boolean =>
    corrects &&
    all.length > 1 &&
    readings.some(({ value }) => held.some((old) => isSame(old, value)));
  return all.filter((found) => !reader.language.isDeniedAt(text, found.start) && !isOld(found));
}

/** An unlabelled value is for the args being corrected, or the one asked for, or the empty ones. */
function likeliestArgs(
  reading: Reading,
  args: OpenArg[],
  { asked, corrects }: ExpectedValue,
): OpenArg[] {
  const filled = args.filter((arg) => !isEmpty(reading, arg));
  if (corrects && filled.length > 0) return filled;
  if (asked && args.includes(asked)) return [asked];
  return args.filter((arg) => isEmpty(reading, arg));
}

/** Whether a word from this arg's name, and from no other's, is beside the value: "2 adults". */
function isLabelled(
  text: string,
  found: Found,
  arg: OpenArg,
  group: OpenArg[],
  { wordsOf, termsOf, values }: Language,
): boolean {
  const stems = (words: string[]): string[] => words.flatMap(termsOf);
  const labels = stems(values.labelsOf(text, found));
  const own = (each: OpenArg): string[] => stems(wordsOf(each.name));
  const otherNames = group.filter((each) => each !== arg).flatMap(own);
  return own(arg).some((word) => labels.includes(word) && !otherNames.includes(word));
}

export function isTyped(arg: OpenArg): boolean {
  return isFindable(arg.schema);
}

/** An arg that only has its default counts as empty. */
function isEmpty({ state }: Reading, { variable }: OpenArg): boolean {
  const held = state.values[variable];
  return !held || held.value === null || held.spent === true || held.from === 'bot';
}

function isNamedIn(text: string, { name }: OpenArg, { termsOf }: Language): boolean {
  const said = termsOf(text);
  return termsOf(name).some((term) => said.includes(term));
}
