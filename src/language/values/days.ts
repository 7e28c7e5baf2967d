import type { Chrono, ParsedComponents } from 'chrono-node';
import { DAY, dayOf, nearestDay, startOfDay, type PartialDay } from './calendar.ts';
import { mentionsIn, type Mention } from './chrono.ts';
import type { Conventions } from './conventions.ts';
import { findDigitDates } from './digit-dates.ts';
import { after, before, inOrder, isAlone, masked } from './spans.ts';
import { findSpokenDays } from './spoken-days.ts';
import { daysMeant, NEXT, PAST, waysAt, type Days } from './tense.ts';

/** What it takes to read dates and times. */
export interface Almanac {
  chrono: Chrono;
  conventions: Conventions;
  /** The wall time of the message. */
  wall: number;
}

const WEEK = /week|woche|semaine|semana|settimana|недел|[上下本这這来先今]个?(?:周|週|星期)/i;
const NO_SINGLE_DAY =
  /^(?:for|within)\b|week(?:end|day)|^(?:the )?(?:this|next|last|past) (?:\w+ )?(?:days|weeks?|months?|years?)$/i;
const ALSO_A_WORD = /^(?:sat|sun|wed|mon|now|so|do|di|mi|mar|mer|ma)\.?$/i;

/** The text's days, each with every reading. Times of day are to be masked beforehand. */
export function findDays(text: string, { chrono, conventions, wall }: Almanac): Days[] {
  const today = startOfDay(wall);
  const inDigits = findDigitDates(text, conventions, today);
  const rest = masked(text, inDigits);
  const spoken = findSpokenDays(rest, today);
  const named = mentionsIn(masked(rest, spoken), chrono, wall).flatMap((mention) =>
    daysOfMention(text, mention, today),
  );
  return withRanges(text, inOrder([...inDigits, ...spoken, ...named])).filter(
    ({ days }) => days.length > 0,
  );
}

function daysOfMention(text: string, mention: Mention, today: number): Days[] {
  const { start, end, result } = mention;
  const written = text.slice(start, end);
  if (NO_SINGLE_DAY.test(written)) return [];
  const isLedIn = /\b(?:on|for|until) $/i.test(before(text, mention)) && !/now/i.test(written);
  if (ALSO_A_WORD.test(written) && !isLedIn && !isAlone(text, mention)) return [];

  const read = (parts: ParsedComponents): number[] => daysOfParts(text, mention, parts, today);
  const link =
    result.end && /\s*(?:-|–|\b(?:to|until|till|through|bis|au|al?)\b)\s*/i.exec(written);
  if (!result.end || !link) return [{ start, end, days: read(result.start) }];
  return [
    { start, end: start + link.index, days: read(result.start) },
    { start: start + link.index + link[0].length, end, days: read(result.end) },
  ];
}

function daysOfParts(
  text: string,
  mention: Mention,
  parts: ParsedComponents,
  today: number,
): number[] {
  const written = text.slice(mention.start, mention.end);
  const [month, day, weekday] = (['month', 'day', 'weekday'] satisfies (keyof PartialDay)[]).map(
    (name) => (parts.isCertain(name) ? (parts.get(name) ?? undefined) : undefined),
  );
  const asParsed = [dayOf(parts.get('year') ?? 0, parts.get('month') ?? 0, parts.get('day') ?? 0)];
  const parsed = asParsed.filter((value) => value !== undefined);

  if (day !== undefined) {
    if (parts.isCertain('year')) return parsed;
    return daysMeant(text, mention, { month, day, weekday }, today);
  }
  if (weekday === undefined) {
    const isRelative = parts.tags().has('result/relativeDate') || /^(?:this|last) /i.test(written);
    return isRelative ? parsed : [];
  }
  if (WEEK.test(written)) return [inWeek(written, weekday, today) ?? parsed].flat();
  if (PAST.test(written)) return [nearestDay(today - DAY, { weekday }, -1) ?? today];
  if (/^(?:on )?this/i.test(written)) return [nearestDay(today, { weekday }, 1) ?? today];

  const coming = nearestDay(today + DAY, { weekday }, 1) ?? today;
  if (/^ after next\b/i.test(after(text, mention))) return [coming + 7 * DAY];
  // People disagree on "next Friday" while this week's is still to come.
  if (NEXT.test(written))
    return coming < monday(today) + 7 * DAY ? [coming, coming + 7 * DAY] : [coming];
  return waysAt(text, mention).flatMap(
    (way) => nearestDay(today + way * DAY, { weekday }, way) ?? [],
  );
}

/** "Sunday next week", in weeks that start on Monday. */
function inWeek(written: string, weekday: number, today: number): number | undefined {
  const [, which] = /(this|next|last) week/i.exec(written) ?? [];
  if (which === undefined) return undefined;
  const weeks = ['last', 'this', 'next'].indexOf(which.toLowerCase()) - 1;
  return monday(today) + (7 * weeks + ((weekday + 6) % 7)) * DAY;
}

function monday(today: number): number {
  return nearestDay(today, { weekday: 1 }, -1) ?? today;
}

const RANGE_LINK = /^,? ?(?:-|–|to|until|till|til|through|and|or) ?(?:the )?$/i;

/** In "from May 3rd to the 7th" and "Friday to Monday", the end lies after the start. */
function withRanges(text: string, found: Days[]): Days[] {
  return found.map((current, index) => {
    const [previous, next] = [found[index - 1], found[index + 1]];
    const written = text.slice(current.start, current.end);
    const isLinked = (one: Days, other: Days): boolean =>
      RANGE_LINK.test(text.slice(one.end, other.start));
    const [first] = current.days;
    if (first === undefined) return current;

    if (current.isBare && next && !next.isBare && isLinked(current, next)) {
      const wanted = { day: new Date(first).getUTCDate() };
      return { ...current, days: next.days.flatMap((to) => nearestDay(to, wanted, -1) ?? []) };
    }
    const isWeekday = /^(?:mon|tues|wednes|thurs|fri|satur|sun)day$/i.test(written);
    if (!previous || !(current.isBare ?? isWeekday) || !isLinked(previous, current)) return current;
    if (/or|and/i.test(text.slice(previous.end, current.start)) && isWeekday) return current;
    const date = new Date(first);
    const wanted = isWeekday ? { weekday: date.getUTCDay() } : { day: date.getUTCDate() };
    return {
      ...current,
      days: previous.days.flatMap((from) => nearestDay(from + DAY, wanted, 1) ?? []),
    };
  });
}
