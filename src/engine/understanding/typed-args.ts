import type { JsonObject } from '../../json/json.ts';
import { termsOf, wordsOf } from '../../language/terms.ts';
import type { Found } from '../../language/values/spans.ts';
import { isDeniedAt } from '../../language/yes-no.ts';
import { isSame, readArg } from '../args.ts';
import type { OpenArg } from './lookahead.ts';
import { isEmpty, isTyped } from './open-arg.ts';
import type { Expectation, Reading } from './situation.ts';

/** The words that a message has for each typed arg, and the rest of it. */
export function typedArgsIn(
  reading: Reading,
  args: OpenArg[],
  text: string,
  expectation: Expectation,
): { values: JsonObject; rest: string } {
  const values: JsonObject = {};
  let rest = text;
  for (const rivals of kindsOf(args.filter(isTyped))) {
    for (const [{ variable }, found] of share(reading, rivals, rest, expectation)) {
      values[variable] = wordsFor(found, text);
      rest = found.reduce(cutOut, rest);
    }
  }
  return { values, rest };
}

/** Words with several readings are passed on whole, so that the user is asked which. */
function wordsFor(found: Found[], text: string): string {
  const [only, ...others] = found.flatMap(({ readings }) => readings);
  return only && others.length === 0 ? only.title : text.slice(found[0]?.start, found.at(-1)?.end);
}

/** Leaves a comma of the same width, so that all else keeps its place. */
function cutOut(text: string, { start, end }: Found): string {
  return text.slice(0, start) + ','.padEnd(end - start) + text.slice(end);
}

/** Args that take the same words, with plain numbers last, since a code or a date may hold one. */
function kindsOf(args: OpenArg[]): OpenArg[][] {
  const kinds = new Map<string, OpenArg[]>();
  for (const arg of args) {
    const { type, format, pattern, enum: members, items } = arg.schema;
    const isNumber = (type === 'number' || type === 'integer') && !members;
    const kind = isNumber ? 'number' : JSON.stringify([type, format, pattern, members, items]);
    kinds.set(kind, [...(kinds.get(kind) ?? []), arg]);
  }
  return [...kinds]
    .sort(([a], [b]) => Number(a === 'number') - Number(b === 'number'))
    .map(([, each]) => each);
}

/** Shares the values of one kind among the args of that kind. What is in doubt goes to none. */
function share(
  reading: Reading,
  rivals: OpenArg[],
  text: string,
  expectation: Expectation,
): Map<OpenArg, Found[]> {
  const shares = new Map<OpenArg, Found[]>();
  const loose: Found[] = [];
  for (const found of valuesOffered(reading, rivals, text, expectation)) {
    const labelled =
      rivals.length > 1 && rivals.find((arg) => isLabelled(text, found, arg, rivals));
    if (labelled && !shares.has(labelled)) shares.set(labelled, [found]);
    else loose.push(found);
  }

  const free = rivals.filter((arg) => !shares.has(arg));
  const [only, ...others] = likeliest(reading, free, expectation);
  if (only && others.length === 0 && loose.length > 0) shares.set(only, loose);
  return shares;
}

/** The values of this kind, without old ones: the 20 in "50, not 20" or "change 20 to 50". */
function valuesOffered(
  { reader, state }: Reading,
  rivals: OpenArg[],
  text: string,
  { asked, corrects }: Expectation,
): Found[] {
  const arg = rivals.find((each) => each === asked) ?? rivals[0];
  // A yes or no is only ever about the question.
  if (!arg || (arg.schema.type === 'boolean' && arg !== asked)) return [];

  const all = reader.find(text, arg.schema);
  const held = rivals.map(({ variable }) => readArg(state, variable));
  const isOld = ({ readings }: Found): boolean =>
    corrects &&
    all.length > 1 &&
    readings.some(({ value }) => held.some((old) => isSame(old, value)));
  return all.filter((found) => !isDeniedAt(text, found.start) && !isOld(found));
}

/** Whom a value without a label is for: those being corrected, the one asked for, or the empty. */
function likeliest(reading: Reading, args: OpenArg[], { asked, corrects }: Expectation): OpenArg[] {
  const filled = args.filter((arg) => !isEmpty(reading, arg));
  if (corrects && filled.length > 0) return filled;
  if (asked && args.includes(asked)) return [asked];
  return args.filter((arg) => isEmpty(reading, arg));
}

/** A word of the arg's name, and of no rival's, stands beside the value: "from savings", "2 adults". */
function isLabelled(text: string, { start, end }: Found, arg: OpenArg, rivals: OpenArg[]): boolean {
  const stems = (words: string[]): string[] => words.flatMap(termsOf);
  const before = wordsOf(text.slice(0, start).slice(-40)).filter(
    (word) => !/^(?:my|the|is|be)$/.test(word),
  );
  const after = wordsOf(text.slice(end, end + 40))
    .slice(0, 1)
    .filter((word) => !/^(?:to|from|in|on)$/.test(word));
  const isLastOfPhrase = /^\s*(?:$|[,.]|and\b|to\b|from\b)/.test(text.slice(end, end + 8));
  const beside = stems([
    ...before.slice(before.at(-1) === 'to' && isLastOfPhrase ? -2 : -1),
    ...after,
  ]);
  const own = (each: OpenArg): string[] => stems(wordsOf(each.name));
  const theirs = rivals.filter((each) => each !== arg).flatMap(own);
  return own(arg).some((word) => beside.includes(word) && !theirs.includes(word));
}
