// The times, days and amounts in a title or a message. Each becomes one word that is compared by its
// value, so "2pm" is "2:00 PM", and "2:30 PM" has nothing in common with "4:30 PM".
import { exactly } from '../../json/show.ts';
import type { DateContext } from './chrono.ts';
import { findDates, findTimes } from './date-times.ts';
import type { ValueKind, Word } from './loose-choices.ts';
import { findNumbers, sourceOf } from './numbers.ts';
import { Sentence } from './sentence.ts';
import { inOrder, masked, overlaps, type Found, type TextRange } from './spans.ts';

interface Stated extends TextRange, Pick<Word, 'keys' | 'kind'> {}

/** What a title must hold to be worth reading. "12", "1.50" and "10-12" are no times or days there. */
const MAY_BE_TIME = /\d[:h]\d\d|\d ?(?:[ap]\.?m|h|uhr|o'clock)\b/i;
const MAY_BE_DAY =
  /(?<![\p{L}\d#.,\p{Sc}])\d\d?(?:\p{L}{2}|\.)? \p{L}|\p{L}[.,]? \d\d?(?![\d.:])|\d[-/.]\d\d?[-/.]\d/u;
const MAY_BE_AMOUNT = /\p{Sc}|\d[., ']\d|\b[A-Z]{3}\b|\d (?:euro|dollar|pound)/u;

/** A title's value has a key for each way to name it: "Fri 8 Jan" is "Friday" and "the 8th" too. */
export function withTitleValues(words: Word[], title: string, context: DateContext): Word[] {
  if (!/\d/.test(title)) return words;
  const holds = (shape: RegExp) => (span: TextRange) => shape.test(written(title, span));
  const times = MAY_BE_TIME.test(title) ? timesIn(title, context) : [];
  const days = (MAY_BE_DAY.test(title) ? findDates(title, context) : [])
    .filter(holds(MAY_BE_DAY))
    .map((day): Stated => ({ ...day, kind: 'day', keys: valuesOf(day).flatMap(namesOfDay) }));
  const moments = [...times.filter(holds(/\d/)), ...days];
  const rest = masked(title, moments);
  const amounts = (
    MAY_BE_AMOUNT.test(rest) ? findNumbers(rest, context.conventions, context.grammar) : []
  )
    .filter(holds(/\d/))
    .map((found) => {
      const amount = amountOf(found, title, context);
      return { ...amount, keys: [...new Set([...valuesOf(found), ...amount.keys])] };
    });
  const isName = ({ spelling }: Word): boolean => /^\p{L}{3,}$/u.test(spelling);
  return merged(words, [...moments, ...amounts], (parts) =>
    parts[1] ? parts.filter(isName) : parts,
  );
}

/** Only the `kinds` that some title has are looked for. A plain number is always one word. */
export function withSaidValues(
  words: Word[],
  text: string,
  numbers: Found[],
  kinds: Set<ValueKind | undefined>,
  context: DateContext,
): Word[] {
  const days = (kinds.has('day') ? findDates(text, context) : []).map((day): Stated => ({
    ...day,
    kind: 'day',
    keys: saidDay(day, text, context),
  }));
  const times = kinds.has('time') ? timesIn(text, context) : [];
  const amounts = numbers.map((found) => {
    const amount = amountOf(found, text, context);
    // "20 euros" may name the title "20", where no title has a currency.
    return kinds.has('money') ? amount : { ...found, keys: valuesOf(found) };
  });
  const stated = [...days, ...times, ...amounts];
  // "$20" is not just any 20, but "May" is still a word.
  return merged(words, stated, (parts, { kind }) => (parts[1] || kind === 'money' ? [] : parts));
}

function timesIn(text: string, context: DateContext): Stated[] {
  return findTimes(text, context).map((time) => ({ ...time, kind: 'time', keys: valuesOf(time) }));
}

function amountOf(found: Found, text: string, { conventions, grammar }: DateContext): Stated {
  const { words, tokens } = sourceOf(written(text, found), conventions, grammar.numbers);
  const codes = tokens.flatMap((_, at) => words.currencies(tokens, at)?.value ?? []);
  const keys = valuesOf(found).flatMap((value) => codes.map((code) => `${value} ${code}`));
  return keys.length > 0 ? { ...found, kind: 'money', keys } : { ...found, keys: valuesOf(found) };
}

function namesOfDay(iso: string): [whole: string, inYear: string, inMonth: string, inWeek: string] {
  return [iso, iso.slice(4), `day ${iso.slice(8)}`, `weekday ${new Date(iso).getUTCDay()}`];
}

/** What was left out is left open, so "Friday" fits each Friday on offer, and "3 May" a past one. */
function saidDay(day: Found, text: string, { grammar }: DateContext): string[] {
  const sentence = new Sentence(written(text, day), grammar);
  const is = (pattern: string): boolean =>
    sentence.is({ from: 0, to: sentence.length }, `on? the? ${pattern}`);
  return valuesOf(day).map((iso) => {
    const [whole, inYear, inMonth, inWeek] = namesOfDay(iso);
    if (is('weekday dayPart?')) return inWeek;
    if (is('ordinal|number dayMark?')) return inMonth;
    return is('ordinal|number dayMark? of? month') || is('month the? ordinal|number')
      ? inYear
      : whole;
  });
}

/** One word for each value, which also keeps the keys of the parts that `kept` gives. */
function merged(
  words: Word[],
  values: Stated[],
  kept: (parts: Word[], value: Stated) => Word[],
): Word[] {
  const result: Word[] = [];
  const queue = inOrder(values);
  let [next, at] = [0, 0];
  for (const [index, word] of words.entries()) {
    if (index < next) continue;
    while ((queue[at]?.end ?? Infinity) <= word.start) at++;
    const value = queue[at];
    if (!value || !overlaps(value, word)) {
      result.push(word);
      continue;
    }
    for (next = index; (words[next]?.start ?? Infinity) < value.end;) next++;
    const parts = words.slice(index, next);
    // A bare "8" may be a day, an hour or a number.
    const alike = queue
      .slice(at, at + 3)
      .filter((it) => it.start === value.start && it.end === value.end);
    result.push({
      start: Math.min(value.start, word.start),
      end: Math.max(value.end, parts.at(-1)?.end ?? 0),
      spelling: parts.map(({ spelling }) => spelling).join(' '),
      keys: [...new Set([...alike, ...kept(parts, value)].flatMap(({ keys }) => keys))],
      kind: value.kind,
    });
  }
  return result;
}

function valuesOf({ readings }: Found): string[] {
  return readings.map(({ value }) => exactly(value));
}

function written(text: string, { start, end }: TextRange): string {
  return text.slice(start, end);
}
