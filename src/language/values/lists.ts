import type { Json } from '../../json/json.ts';
import type { Language } from '../language.ts';
import type { Conventions } from './conventions.ts';
import type { ChoiceGrammar } from './grammar.ts';
import { DIGITS, valuesOfDigits } from './digits.ts';
import { masked, oneOf, plain, wholeOf, type Found } from './spans.ts';

const MOST_READINGS = 8;
const LONGEST_ITEM = 100;
const DIGIT_RUN = new RegExp(DIGITS, 'g');
const MARK = /(\p{Sc} ?)?$/u;

/** All the items as one list. A list with too many readings to offer is not found. */
export function findList(items: Found[]): Found[] {
  const [first, last] = [items[0], items.at(-1)];
  const count = items.reduce((product, { readings }) => product * readings.length, 1);
  if (!first || !last || count > MOST_READINGS) return [];

  const readings = Array.from({ length: count }, (_, combination) => {
    let rest = combination;
    const chosen = items.flatMap(({ readings: options }) => {
      const option = options[rest % options.length];
      rest = Math.floor(rest / options.length);
      return option ?? [];
    });
    return {
      value: chosen.map(({ value }) => value),
      title: chosen.map(({ title }) => title).join('; '),
    };
  });
  const isLoose = items.every((item) => item.isLoose);
  return [{ start: first.start, end: last.end, readings, ...(isLoose && { isLoose }) }];
}

/** Several members of an enum, or "all of them". */
export function findChoiceList(
  text: string,
  values: Json[],
  items: Found[],
  { values: { choices: grammar }, wordsOf, isStopWord }: Language,
): Found[] {
  const contentOf = (part: string): string[] =>
    wordsOf(part.length > LONGEST_ITEM ? '' : part)
      .filter((word) => !isStopWord(word) && !grammar.fillers.has(plain(word)))
      .map(plain);
  const [word = '', ...others] = contentOf(text);
  const isAll = grammar.all.includes(word) || (values.length === 2 && grammar.both.includes(word));
  if (isAll && others.length === 0 && items.length === 0) {
    const titles = values.map((value) =>
      typeof value === 'string' ? value : JSON.stringify(value),
    );
    const readings = [{ value: values, title: titles.join('; ') }];
    return [{ ...wholeOf(text), readings, isLoose: true }];
  }
  // In "ham, pineapple and olives", an item that is no choice must not just be left out.
  const and = new RegExp(String.raw`(\s${oneOf(grammar.and)}\s|[,;])`, 'iu');
  const parts = masked(text, items).split(and);
  const isUnknown = (part: string, at: number): boolean => {
    const content = at % 2 === 0 && !part.includes('¦') ? contentOf(part) : [];
    const sides = [-1, 1].filter((side) => parts[at + 2 * side]?.includes('¦'));
    const isListed = sides.length === 2 || sides.some((side) => /\s/.test(parts[at + side] ?? ''));
    const isRefusal = content.some((each) => grammar.qualifiers.has(each));
    return isListed && !isRefusal && [1, 2].includes(content.length);
  };
  return parts.some(isUnknown) ? [] : findList(items);
}

/** In a list, a comma or a space between digits may part two items: "101,102,103". */
export function findNumberList(
  text: string,
  findItems: (text: string) => Found[],
  conventions: Conventions,
): Found[] {
  // Titles part their items with semicolons, and must read back as one list.
  const isParted = /\d;(?: |$)/.test(text);
  const lists = [false, true].flatMap((partsIfUnsure) => {
    const parted = text.replace(DIGIT_RUN, (run: string, start: number) => {
      const isPriced = MARK.exec(text.slice(Math.max(0, start - 2), start))?.[1] !== undefined;
      const parts = !isPriced && (isSeveral(run, conventions) ?? (partsIfUnsure && !isParted));
      return parts ? run.replace(/[, ]/g, ';') : run;
    });
    return findList(findItems(parted));
  });
  const readings = new Map(lists.flatMap((list) => list.readings).map((one) => [one.title, one]));
  const titled = [...readings].map(([title, { value }]) => ({
    value,
    title: /^[^;]*,[^;]*$/.test(title) ? `${title};` : title,
  }));
  return lists.slice(0, 1).map((list) => ({ ...list, readings: titled }));
}

/** Whether a run of digits and marks is several numbers. Undefined if it may be either. */
function isSeveral(run: string, conventions: Conventions): boolean | undefined {
  const parts = run.split(/[, ]/);
  if (parts.length === 1 || parts.some((part) => /^0\d/.test(part))) return false;
  if (valuesOfDigits(run, false, conventions).length === 0) return true;
  const isEven = parts.every((part) => part.length === parts[0]?.length);
  if (isEven && (parts.length > 2 || run.includes(' '))) return true;
  if (/[.,]/.test(run.replace(/[, ]\d{3}(?!\d)/g, '')))
    return run.includes(conventions.decimalMark) ? (run.includes('.') ? false : undefined) : true;
  return undefined;
}

/** A whole answer as a list of texts: "apples, pears and figs". */
export function findTextList(text: string, grammar: ChoiceGrammar): Found[] {
  const items = itemsIn(text, grammar);
  // JSON is no answer in words. `coerce` reads it.
  if (items.length === 0 || /^\s*[[{]/.test(text)) return [];
  const title = items.length === 1 && items[0] !== text.trim() ? text.trim() : items.join('; ');
  return [{ ...wholeOf(text), readings: [{ value: items, title }], isLoose: true }];
}

/**
 * Lines and semicolons part items before commas do, and "and" parts only the last two. So
 * "mac and cheese, tea and cake" has three items.
 */
export function itemsIn(text: string, { and }: ChoiceGrammar): string[] {
  const separator = /[\n;；]/.test(text.trim()) ? /[\n;；]/ : /(?<!\d),|,(?!\d)|[，、]/;
  const parts = text.trim().split(separator);
  const link = new RegExp(String.raw`(?:^|\s)(?:${and.join('|')})\s`, 'iu');
  const last = parts.pop() ?? '';
  const [lead, ...others] = last.trim().split(link);
  const isSplit = separator.test(',') && lead !== '';
  const ending = isSplit ? [lead ?? '', ...others] : [lead === '' ? last.replace(link, '') : last];
  return [...parts, ...ending]
    .map((item, at, all) =>
      at === all.length - 1 ? item.replace(/(?<=\p{L}{3})[.!。]$/u, '') : item,
    )
    .map((item) => item.trim().replace(/^[-*•] +/, ''))
    .filter((item) => /[\p{L}\p{N}\p{So}]/u.test(item));
}
