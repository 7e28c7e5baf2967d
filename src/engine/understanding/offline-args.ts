import type { JsonObject } from '../../spec/json.ts';
import { termsOf, wordsOf } from '../../spec/terms.ts';
import { isSame, readArg } from '../args.ts';
import { isFindable } from '../values/load.ts';
import type { Found } from '../values/reader.ts';
import { isForName, nameIn, withoutLeadIn } from './names.ts';
import type { OpenArg } from './openings.ts';
import type { Reading, Task } from './situation.ts';
import { isClearNo, isCorrecting } from './yes-no.ts';

/** The args that a message gives or corrects, by their types, their names and the open question. */
export function argsOffline(reading: Reading, task: Task, text: string): JsonObject {
  const { args } = task.openings;
  const asked = task.asked ?? argAskedFor(reading, task);
  const corrects = task.isConfirming === true || isCorrecting(text);
  // "12 Main Street" is all one answer, and its number is no one else's.
  if (asked && !isTyped(asked) && !isForName(asked, task.question) && !corrects) {
    return { [asked.variable]: text.trim() };
  }

  const heard: JsonObject = {};
  let rest = text;
  for (const rivals of kindsOf(args.filter(isTyped))) {
    for (const [arg, found] of assign(reading, rivals, rest, { asked, corrects })) {
      const [first, ...others] = found.flatMap(({ readings }) => readings);
      const stretch = text.slice(found[0]?.start, found.at(-1)?.end);
      heard[arg.variable] = first && others.length === 0 ? first.title : stretch;
      for (const { start, end } of found)
        rest = rest.slice(0, start) + ','.padEnd(end - start) + rest.slice(end);
    }
  }

  const names = args.filter(
    (arg) => !isTyped(arg) && isForName(arg, arg === asked ? task.question : ''),
  );
  const wanted = names.filter((arg) => corrects || isEmpty(reading, arg));
  const named = names.filter((arg) => isNamedIn(text, arg));
  const [forName] =
    asked && names.includes(asked)
      ? [asked]
      : ([named, wanted].find((each) => each.length === 1) ?? []);
  const name =
    forName &&
    nameIn(rest, {
      isAsked: forName === asked && !corrects,
      isLikely: corrects || rest !== text,
      task,
    });
  if (forName && name !== undefined) heard[forName.variable] = name;
  if (Object.keys(heard).length > 0) return heard;

  // "Change the amount" asks to be asked again.
  const doubted = corrects
    ? args.filter((arg) => !isEmpty(reading, arg) && isNamedIn(text, arg))
    : [];
  if (doubted.length > 0)
    return Object.fromEntries(doubted.map(({ variable }) => [variable, null]));
  const takesWords =
    asked &&
    !isTyped(asked) &&
    (corrects ? asked !== forName || !isClearNo(text) : asked !== forName);
  return takesWords
    ? { [asked.variable]: asked === forName ? withoutLeadIn(text) : text.trim() }
    : {};
}

export function isTyped(arg: OpenArg): boolean {
  return isFindable(arg.schema);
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
function assign(
  reading: Reading,
  rivals: OpenArg[],
  text: string,
  { asked, corrects }: { asked: OpenArg | undefined; corrects: boolean },
): Map<OpenArg, Found[]> {
  const assigned = new Map<OpenArg, Found[]>();
  const isAsked = asked !== undefined && rivals.includes(asked);
  const schema = (isAsked ? asked : rivals[0])?.schema ?? {};
  if (schema.type === 'boolean' && !isAsked) return assigned;

  const all = reading.reader.find(text, schema);
  // In "50, not 20" and "50 instead of 20", the 20 is the old value.
  const isOld = ({ readings }: Found): boolean =>
    rivals.some(({ variable }) =>
      readings.some(({ value }) => isSame(value, readArg(reading.state, variable))),
    );
  const isDenied = ({ start }: Found): boolean =>
    /\b(?:not|instead of|rather than)\s*$/i.test(text.slice(0, start).slice(-20));
  const loose: Found[] = [];
  for (const found of all.filter(
    (each) => !isDenied(each) && !(corrects && all.length > 1 && isOld(each)),
  )) {
    const labelled =
      rivals.length > 1 ? rivals.find((arg) => isLabelled(text, found, arg, rivals)) : undefined;
    if (labelled && !assigned.has(labelled)) assigned.set(labelled, [found]);
    else loose.push(found);
  }

  const free = rivals.filter((arg) => !assigned.has(arg));
  const filled = free.filter((arg) => corrects && !isEmpty(reading, arg));
  const empty = free.filter((arg) => isEmpty(reading, arg));
  const choices = [filled, free.filter((arg) => arg === asked), empty].find(
    (each) => each.length > 0,
  );
  const [only, ...others] = choices ?? [];
  if (only && others.length === 0 && loose.length > 0) assigned.set(only, loose);
  return assigned;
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

/** A default is no answer of the user's. */
function isEmpty({ state }: Reading, { variable }: OpenArg): boolean {
  const held = state.values[variable];
  return !held || held.value === null || held.spent === true || held.from === 'bot';
}

function isNamedIn(text: string, { name }: OpenArg): boolean {
  const said = termsOf(text);
  return termsOf(name).some((term) => said.includes(term));
}

/** What a `user` step is most likely after: an arg that its question names, or one read next. */
function argAskedFor(
  reading: Reading,
  { openings, question, isConfirming }: Task,
): OpenArg | undefined {
  if (question === undefined || isConfirming || openings.claims.length > 0) return undefined;
  const isNamed = (arg: OpenArg): boolean => isNamedIn(question, arg);
  const isRead = ({ variable }: OpenArg): boolean => openings.reads.includes(variable);
  const empty = openings.args.filter((arg) => isEmpty(reading, arg));
  return (
    empty.find(isNamed) ??
    empty.find(isRead) ??
    openings.args.find(isNamed) ??
    empty[0] ??
    openings.args.find(isRead)
  );
}
