import type { ParsedComponents } from 'chrono-node';
import type { DateGrammar } from './date-grammar.ts';
import { DAY, dayOf, nearestDay, startOfDay, type Days, type PartialDay } from './calendar.ts';
import { mentionsIn, type DateContext, type Mention } from './chrono.ts';
import type { Conventions } from './conventions.ts';
import { inOrder, masked, spanOf, WORD_END, WORD_START, type TextRange } from './spans.ts';

const DIGIT_DATE = new RegExp(
  String.raw`${WORD_START}(?<![\p{Sc}/]|\w[-.,:])` +
    String.raw`(\d{4}|\d\d?)([-/.])(\d\d?)(?:\2(\d{4}|\d\d?)|(\.))?${WORD_END}(?![-/.,:]\d)`,
  'gu',
);

/** The days that a text names, each with every reading. The caller masks times of day first. */
export function findDays(text: string, context: DateContext): Days[] {
  const { dates } = context.grammar;
  const today = startOfDay(context.wall);
  const inDigits = findDigitDates(text, today, context);
  const rest = masked(text, inDigits);
  const inWords = dates.find(rest, today);
  const fromChrono = mentionsIn(masked(rest, inWords), context).flatMap((mention) =>
    daysOfMention(text, mention, today, dates),
  );
  return withRanges(text, inOrder([...inDigits, ...inWords, ...fromChrono]), dates).filter(
    ({ days }) => days.length > 0,
  );
}

/** The readings of a date that has no year. */
export function readYearless(
  text: string,
  span: TextRange,
  wanted: PartialDay,
  today: number,
  dates: DateGrammar,
): number[] {
  const { month, day } = wanted;
  const years = dates.yearsAheadAt(text, span);
  if (years !== undefined && month && day) {
    return [dayOf(new Date(today).getUTCFullYear() + years, month, day) ?? []].flat();
  }
  // If the weekday doesn't fit the nearest such date, either may be the mistake, so both are read.
  const days = dates
    .directionsAt(text, span)
    .flatMap((direction) =>
      [{ month, day }, wanted].flatMap((fit) => nearestDay(today, fit, direction) ?? []),
    );
  return [...new Set(days)];
}

/** Dates such as "2024-04-03" and "03/04". One that can't exist has no readings. */
function findDigitDates(
  text: string,
  today: number,
  { conventions, grammar }: DateContext,
): Days[] {
  return [...text.matchAll(DIGIT_DATE)].flatMap((match) => {
    const [, first = '', mark, second, third, closingDot] = match;
    const span = spanOf(match);
    const [one, two] = [Number(first), Number(second)];
    const isDotted = mark === '.' && closingDot !== undefined && conventions.closesDatesWithDot;
    if (closingDot && !isDotted) span.end--;
    if (first.length === 4) return { ...span, days: [dayOf(one, two, Number(third)) ?? []].flat() };
    // In a sentence, "3.4" is a number and "3-4" a range.
    if (!third && mark !== '/' && !isDotted && !grammar.isAlone(text, span)) return [];

    const read = (order: Conventions['orders'][number]): number[] => {
      const [day, month] = order === 'day first' ? [one, two] : [two, one];
      if (!third) return readYearless(text, span, { month, day }, today, grammar.dates);
      return [dayOf(yearOf(third, today), month, day) ?? []].flat();
    };
    const usual = conventions.orders.flatMap(read);
    const days = usual.length > 0 ? usual : [...read('day first'), ...read('month first')];
    return { ...span, days: [...new Set(days)].sort((a, b) => a - b) };
  });
}

/** A two-digit year is at most 20 years ahead, or else in the past. */
function yearOf(digits: string, today: number): number {
  if (digits.length !== 2) return Number(digits);
  const latest = new Date(today).getUTCFullYear() + 20;
  return latest - ((latest - Number(digits)) % 100);
}

function daysOfMention(text: string, mention: Mention, today: number, dates: DateGrammar): Days[] {
  if (!dates.namesDay(text, mention)) return [];
  const { start, end, result } = mention;
  const written = text.slice(start, end);

  const read = (parts: ParsedComponents): number[] => {
    const [month, day, weekday] = (['month', 'day', 'weekday'] satisfies (keyof PartialDay)[]).map(
      (name) => (parts.isCertain(name) ? (parts.get(name) ?? undefined) : undefined),
    );
    const parsed = [
      dayOf(parts.get('year') ?? 0, parts.get('month') ?? 0, parts.get('day') ?? 0) ?? [],
    ].flat();
    if (day !== undefined) {
      if (parts.isCertain('year')) return parsed;
      return readYearless(text, mention, { month, day, weekday }, today, dates);
    }
    if (weekday !== undefined) return dates.readWeekday(text, mention, weekday, today) ?? parsed;
    return parts.tags().has('result/relativeDate') || dates.isRelative(written) ? parsed : [];
  };

  const link = result.end && dates.rangeWord.exec(written);
  if (!result.end || !link) return [{ start, end, days: read(result.start) }];
  return [
    { start, end: start + link.index, days: read(result.start) },
    { start: start + link.index + link[0].length, end, days: read(result.end) },
  ];
}

/** In "from May 3rd to the 7th" and "Friday to Monday", the end lies after the start. */
function withRanges(text: string, found: Days[], dates: DateGrammar): Days[] {
  const linkOf = (one: Days, other: Days): ReturnType<DateGrammar['linkOf']> =>
    dates.linkOf(text.slice(one.end, other.start));
  return found.map((current, index) => {
    const [previous, next] = [found[index - 1], found[index + 1]];
    const [first] = current.days;
    if (first === undefined) return current;
    const date = new Date(first);

    if (current.isBare && next && !next.isBare && linkOf(current, next)) {
      const wanted = { day: date.getUTCDate() };
      return { ...current, days: next.days.flatMap((to) => nearestDay(to, wanted, -1) ?? []) };
    }
    if (!previous) return current;
    const isWeekday = dates.isWeekdayName(text.slice(current.start, current.end));
    const link = linkOf(previous, current);
    if (!(isWeekday ? link === 'range' : current.isBare && link)) return current;
    const wanted = isWeekday ? { weekday: date.getUTCDay() } : { day: date.getUTCDate() };
    return {
      ...current,
      days: previous.days.flatMap((from) => nearestDay(from + DAY, wanted, 1) ?? []),
    };
  });
}
