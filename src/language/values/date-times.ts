import {
  DAY,
  dayOf,
  HOUR,
  instantsAt,
  isOnCalendar,
  isoOf,
  MINUTE,
  offsetIn,
  startOfDay,
  wallTimeAt,
} from './calendar.ts';
import { mentionsIn, offsetOfZone, type DateContext } from './chrono.ts';
import { takeClocks, takeInstants, type ClockPhrase } from './clock.ts';
import { findDayPhrases } from './day-phrases.ts';
import { readingsOf, type Viewpoint } from './day-readings.ts';
import { findDays, type Days } from './days.ts';
import type { CalendarGrammar } from './date-grammar.ts';
import { Sentence } from './sentence.ts';
import { after, inOrder, masked, spanOf, type Found, type TextRange } from './spans.ts';

/** A point in time that needs no zone: "in 2 hours", or ISO with an offset. */
interface Instant extends TextRange {
  instant: number;
}

type Clock = TextRange & Pick<ClockPhrase, 'times' | 'isLate' | 'needsDay'>;

interface Parts {
  instants: Instant[];
  clocks: Clock[];
  days: Days[];
}

const ISO = /\b\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:\d\d)/g;
const DIGIT_DATE = /(?<![\d:])\d{1,4}(?:([-.])\d\d?\1\d{1,4}|\/\d\d?(?:\/\d{1,4})?|\.\d\d?\.)/g;
const ZONE = /^ ?(?:(?:UTC|GMT)([+-]\d\d?(?::?\d\d)?)?|([A-Z]{1,3}T))\b/;
const LARGEST_OFFSET = 14 * HOUR;

export function findDates(text: string, context: DateContext): Found[] {
  const { instants, days } = partsOf(text, context);
  const stated = instants
    .filter((span) => /^\d{4}/.test(text.slice(span.start, span.end)) || isNow(span, context))
    .map(({ instant, ...span }) => ({ ...span, days: [wallTimeAt(instant, context.timeZone)] }));
  return inOrder([...stated, ...days])
    .filter(({ days: walls }) => walls.length > 0)
    .map(({ days: walls, ...span }) => ({
      ...span,
      readings: walls.map((wall) => ({ value: isoDate(wall), title: dateTitle(wall, context) })),
    }));
}

export function findTimes(text: string, context: DateContext): Found[] {
  const { instants, clocks } = partsOf(text, context);
  const local = (instant: number): number => wallTimeAt(instant, context.timeZone);
  const times = [
    ...instants.map(({ instant, ...span }) => ({ ...span, walls: [local(instant)] })),
    ...clocks.flatMap((clock) => {
      const zone = zoneAfter(text, clock, context);
      if (!zone) return [];
      const { end, offset } = zone;
      const walls = clock.times.map((time) => startOfDay(context.wall) + time);
      const moved = offset === undefined ? walls : walls.map((wall) => local(wall - offset));
      return { start: clock.start, end, walls: moved };
    }),
  ];
  return inOrder(times)
    .filter(({ walls }) => walls.length > 0)
    .map(({ walls, ...span }) => ({
      ...span,
      readings: walls.map((wall) => ({ value: isoTime(wall), title: timeTitle(wall, context) })),
    }));
}

/** A day without a time is not found. A time without a day is the next such time. */
export function findDateTimes(text: string, context: DateContext): Found[] {
  const { timeZone, grammar } = context;
  const { instants, clocks, days } = partsOf(text, context);
  const parts = inOrder<Clock | Days>([...clocks, ...days]);

  const paired = parts.flatMap((clock, index) => {
    if (!('times' in clock)) return [];
    const zone = zoneAfter(text, clock, context);
    if (!zone) return [];
    const { end, offset } = zone;
    const beside = [parts[index - 1], parts[index + 1]]
      .filter((part) => part !== undefined && 'days' in part)
      .find((part) => {
        const gap = text.slice(Math.min(part.end, end), Math.max(part.start, clock.start));
        return isDayLink(gap, grammar) || isDayLink(gap, grammar.dates.fallback);
      });
    const day = beside ?? (days.length === 1 ? days[0] : undefined);
    if (!day && (days.length > 0 || clock.needsDay)) return [];
    return {
      start: Math.min(clock.start, beside?.start ?? Infinity),
      end: Math.max(end, beside?.end ?? 0),
      timestamps: wallsOf(clock, day, context)
        .filter(isOnCalendar)
        .flatMap((wall) => (offset === undefined ? instantsAt(wall, timeZone) : wall - offset))
        .filter((instant) => hasDate(instant, context)),
    };
  });

  // "Tomorrow in 2 hours" is not counted from now.
  const isBesideDay = ({ start, end }: Instant): boolean =>
    days.some((day) => day.end + 1 === start || end + 1 === day.start);
  const stated = instants
    .filter((each) => !isBesideDay(each))
    .map(({ instant, ...span }) => ({ ...span, timestamps: [instant] }));
  return inOrder([...stated, ...paired])
    .filter(({ timestamps }) => timestamps.length > 0)
    .map(({ timestamps, ...span }) => ({
      ...span,
      readings: [...new Set(timestamps)].map((instant) => {
        const value = isoOf(instant, timeZone);
        const wall = wallTimeAt(instant, timeZone);
        const title = `${dateTitle(wall, context)}, ${timeTitle(wall, context)}`;
        return { value, title: instantsAt(wall, timeZone).length === 1 ? title : value };
      }),
    }));
}

/** The dates and times whose numbers are not amounts: "May 3rd", "in two days", "at 7". */
export function findCalendarSpans(text: string, grammar: CalendarGrammar): TextRange[] {
  const sentence = new Sentence(text, grammar);
  const instants = takeInstants(sentence);
  const clocks = takeClocks(sentence).filter(({ isSure }) => isSure);
  const phrases = findDayPhrases(sentence);
  const days = phrases.filter((phrase, index) => {
    const { role, day, month, fromToday } = phrase.parts;
    const next = phrases[index + 1];
    const startsRange = next?.parts.month && sentence.joins(phrase, 'to|- the?', next);
    const previous = phrases[index - 1];
    const endsRange = previous?.parts.month && sentence.joins(previous, 'to|-', phrase);
    if (role === 'number') return Boolean(startsRange ?? endsRange);
    // "Friday 3" and "the 3" may as well give an amount.
    const isWeak = sentence.is(phrase, 'weekday? ,? number');
    // The "eighth" of "one eighth" is for the number reader to judge.
    const isWord = sentence.is(phrase, 'ordinal') && !/\d/.test(sentence.written(phrase));
    return (day ?? month ?? fromToday) !== undefined && !isWeak && !isWord;
  });
  return [...instants, ...clocks, ...days].map((range) => sentence.spanOf(range));
}

function partsOf(written: string, context: DateContext): Parts {
  const { grammar } = context;
  const stamps = [...written.matchAll(ISO)].map((match) => ({
    ...spanOf(match),
    instant: instantOf(match[0]),
  }));
  const text = masked(written, stamps).replace(/(?<=\d{4}-\d\d-\d\d)T(?=\d)/g, ' ');

  const mentions = mentionsIn(masked(text, [...text.matchAll(DIGIT_DATE)].map(spanOf)), context);
  const rest = masked(text, mentions);
  let parts = partsByGrammar(rest, grammar, context);
  const { fallback } = grammar.dates;
  if (fallback && parts.instants.length + parts.clocks.length + parts.days.length === 0) {
    const { falseFriends = /$^/g } = grammar.times;
    parts = partsByGrammar(
      masked(rest, [...rest.matchAll(falseFriends)].map(spanOf)),
      fallback,
      context,
    );
  }

  parts.instants.push(...stamps);
  for (const { parts: said, times, fromNow, ...span } of mentions) {
    const view: Viewpoint = { ...viewpointOf(context), directions: [1] };
    if (said) parts.days.push({ ...span, days: readingsOf(said, view) });
    if (times) parts.clocks.push({ ...span, times, isLate: false, needsDay: false });
    if (fromNow !== undefined) parts.instants.push({ ...span, instant: later(fromNow, context) });
  }
  return { ...parts, instants: parts.instants.filter(({ instant }) => hasDate(instant, context)) };
}

/** NaN if there is no such moment. `Date` would take 30 February for a day in March. */
function instantOf(stamp: string): number {
  const [year = 0, month = 0, day = 0] = stamp.slice(0, 10).split('-').map(Number);
  return dayOf(year, month, day) === undefined ? NaN : Date.parse(stamp);
}

/** Whether its year has four digits in the bot's zone. `Intl` throws on an instant that is far off. */
function hasDate(instant: number, { timeZone }: DateContext): boolean {
  return isOnCalendar(instant) && isOnCalendar(wallTimeAt(instant, timeZone));
}

function partsByGrammar(text: string, grammar: CalendarGrammar, context: DateContext): Parts {
  // English words in another locale are read on that locale's clock.
  const hours = context.hasPack ? context.grammar.times.hours : 24;
  const sentence = new Sentence(text, { ...grammar, times: { ...grammar.times, hours } });
  // Each takes its tokens, so the order matters.
  const instants = takeInstants(sentence).map((phrase) => ({
    ...sentence.spanOf(phrase),
    instant: later(phrase.fromNow, context),
  }));
  const clocks = takeClocks(sentence).map(({ times, isLate, needsDay, ...range }) => ({
    ...sentence.spanOf(range),
    times,
    isLate,
    needsDay,
  }));
  return { instants, clocks, days: findDays(sentence, viewpointOf(context)) };
}

function viewpointOf({
  wall,
  anchor = '',
  conventions,
}: DateContext): Omit<Viewpoint, 'directions'> {
  const day = Date.parse(anchor.slice(0, 10));
  return {
    today: startOfDay(wall),
    anchor: Number.isNaN(day) ? undefined : day,
    orders: conventions.orders,
  };
}

function later(fromNow: number, { now }: DateContext): number {
  return Math.floor((now + fromNow) / MINUTE) * MINUTE;
}

function isNow({ instant }: Instant, context: DateContext): boolean {
  return instant === later(0, context);
}

/** Whether a text is all that may stand between a day and its time: the "at" of "Friday at 8". */
function isDayLink(gap: string, grammar: CalendarGrammar | undefined): boolean {
  if (!grammar || gap.length > 32) return false;
  const sentence = new Sentence(gap, grammar);
  return sentence.is({ from: 0, to: sentence.length }, '.? ,|-? dayPart? around? at|on|of? the?');
}

function wallsOf({ times, isLate }: Clock, day: Days | undefined, context: DateContext): number[] {
  const today = startOfDay(context.wall);
  const next = (time: number): number => today + time + (today + time < context.wall ? DAY : 0);
  // After an earlier day, a time alone may be on that day or on any later one.
  if (!day) return (viewpointOf(context).anchor ?? today) > today ? [] : times.map(next);
  return times.flatMap((time) =>
    day.days.flatMap((start) => {
      if (!isLate) return start + time;
      // "Friday at midnight" may start that day or end it.
      return start === today ? next(time) : [start + time, start + DAY + time];
    }),
  );
}

/** The offset of the zone in "8 pm CET", and where the two end. Undefined for "8 pm GMT+99". */
function zoneAfter(
  text: string,
  clock: TextRange,
  context: DateContext,
): { end: number; offset?: number } | undefined {
  const [written = '', shift = '', name] = ZONE.exec(after(text, clock)) ?? [];
  const offset = name ? offsetOfZone(name, context) : offsetIn(shift);
  if (Math.abs(offset ?? 0) > LARGEST_OFFSET) return undefined;
  return written && offset !== undefined
    ? { end: clock.end + written.length, offset }
    : { end: clock.end };
}

function isoDate(wall: number): string {
  return new Date(wall).toISOString().slice(0, 10);
}

function isoTime(wall: number): string {
  return new Date(wall).toISOString().slice(11, 19).replace(/:00$/, '');
}

const dateFormats = new Map<string, Intl.DateTimeFormat>();

function dateTitle(wall: number, { grammar, hasPack }: DateContext): string {
  const year = new Date(wall).getUTCFullYear();
  // Beside a month's name, a number further off would not be read as a year.
  if (!hasPack || year < 1800 || year >= 2300) return isoDate(wall);
  const { titleLocale } = grammar.dates;
  const format =
    dateFormats.get(titleLocale) ??
    new Intl.DateTimeFormat(titleLocale, { dateStyle: 'long', timeZone: 'UTC' });
  dateFormats.set(titleLocale, format);
  return format.format(wall);
}

function timeTitle(wall: number, { grammar, hasPack }: DateContext): string {
  if (!hasPack || grammar.times.hours === 24) return isoTime(wall);
  const hour = new Date(wall).getUTCHours();
  return `${hour % 12 || 12}${isoTime(wall).slice(2)} ${hour < 12 ? 'am' : 'pm'}`;
}
