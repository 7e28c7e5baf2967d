import type { ClockTime } from './date-grammar.ts';
import {
  DAY,
  instantsAt,
  isoOf,
  MINUTE,
  offsetIn,
  startOfDay,
  wallTimeAt,
  type Days,
} from './calendar.ts';
import { mentionsIn, type DateContext } from './chrono.ts';
import { findDays } from './days.ts';
import { after, inOrder, masked, spanOf, type Found, type TextRange } from './spans.ts';

/** A point in time that needs no zone: "in 2 hours", or ISO with an offset. */
interface Instant extends TextRange {
  instant: number;
}

const ISO = /\b\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:\d\d)/g;
const ZONE = /^ ?(?:(?:UTC|GMT)([+-]\d\d?(?::?\d\d)?)?|([A-Z]{1,3}T))\b/;

export function findDates(text: string, context: DateContext): Found[] {
  const { instants, days } = partsOf(text, context);
  const stated = instants
    .filter(({ start }) => /\d{4}/.test(text.slice(start, start + 4)))
    .map(({ instant, ...span }) => ({ ...span, days: [wallTimeAt(instant, context.timeZone)] }));
  return inOrder([...stated, ...days]).map(({ start, end, days: walls }) => ({
    start,
    end,
    readings: walls.map((wall) => ({ value: isoDate(wall), title: dateTitle(wall, context) })),
  }));
}

export function findTimes(text: string, context: DateContext): Found[] {
  const { instants, clocks } = partsOf(text, context);
  const local = (instant: number): number => wallTimeAt(instant, context.timeZone);
  const times = [
    ...instants.map(({ instant, ...span }) => ({ ...span, walls: [local(instant)] })),
    ...clocks.map((clock) => {
      const { end, offset } = zoneAfter(text, clock, context);
      const walls = clock.minutes.map((minute) => startOfDay(context.wall) + minute * MINUTE);
      const moved = offset === undefined ? walls : walls.map((wall) => local(wall - offset));
      return { start: clock.start, end, walls: moved };
    }),
  ];
  return inOrder(times).map(({ walls, ...span }) => ({
    ...span,
    readings: walls.map((wall) => ({ value: isoTime(wall), title: timeTitle(wall, context) })),
  }));
}

/** A day without a time is not found. A time without a day is the next such time. */
export function findDateTimes(text: string, context: DateContext): Found[] {
  const { timeZone } = context;
  const { instants, clocks, days } = partsOf(text, context);
  const parts = inOrder<ClockTime | Days>([...clocks, ...days]);

  const paired = parts.flatMap((clock, index) => {
    if (!('minutes' in clock)) return [];
    const { end, offset } = zoneAfter(text, clock, context);
    const neighbours = [parts[index - 1], parts[index + 1]].filter(
      (part) => part !== undefined && 'days' in part,
    );
    const beside = neighbours.find((part) =>
      context.grammar.times.dayLink.test(
        text.slice(Math.min(part.end, end), Math.max(part.start, clock.start)),
      ),
    );
    const day = beside ?? (days.length === 1 ? days[0] : undefined);
    if (!day && days.length > 0) return [];

    const walls = clock.minutes.flatMap((minute) => {
      const today = startOfDay(context.wall) + minute * MINUTE;
      if (!day) return today < context.wall ? today + DAY : today;
      return day.days.map((start) => start + minute * MINUTE);
    });
    return {
      start: Math.min(clock.start, beside?.start ?? Infinity),
      end: Math.max(end, beside?.end ?? 0),
      timestamps: walls.flatMap((wall) =>
        offset === undefined ? instantsAt(wall, timeZone) : wall - offset,
      ),
    };
  });

  const stated = instants.map(({ instant, ...span }) => ({ ...span, timestamps: [instant] }));
  return inOrder([...stated, ...paired])
    .filter(({ timestamps }) => timestamps.length > 0)
    .map(({ timestamps, ...span }) => ({
      ...span,
      readings: timestamps.map((instant) => {
        const value = isoOf(instant, timeZone);
        const wall = wallTimeAt(instant, timeZone);
        const isPlain = wall % MINUTE === 0 && instantsAt(wall, timeZone).length === 1;
        const title = `${dateTitle(wall, context)}, ${timeTitle(wall, context)}`;
        return { value, title: isPlain ? title : value };
      }),
    }));
}

interface Parts {
  instants: Instant[];
  clocks: ClockTime[];
  days: Days[];
}

function partsOf(written: string, context: DateContext): Parts {
  const { conventions, grammar, hasPack, now } = context;
  const stamps = [...written.matchAll(ISO)].map((match) => ({
    ...spanOf(match),
    instant: Date.parse(match[0]),
  }));
  const text = masked(written, stamps).replace(/(?<=\d{4}-\d\d-\d\d)T(?=\d)/g, ' ');
  const instants = stamps.filter(({ instant }) => !Number.isNaN(instant));
  const fromChrono: ClockTime[] = [];

  for (const { result, ...span } of mentionsIn(text, context)) {
    const tags = result.tags();
    const isNow = tags.has('casualReference/now') && grammar.isAlone(text, span);
    const isDuration = grammar.times.isDuration(result.text);
    if (isNow || (tags.has('result/relativeDateAndTime') && !isDuration)) {
      const instant = now + result.start.date().getTime() - result.refDate.getTime();
      instants.push({ ...span, instant: Math.floor(instant / MINUTE) * MINUTE });
    } else if (!hasPack && result.start.isCertain('hour')) {
      // The grammar doesn't know this language's words for times, and chrono does.
      const [hour, minute] = [result.start.get('hour') ?? 0, result.start.get('minute') ?? 0];
      const isAmbiguous = !result.start.isCertain('meridiem') && hour >= 1 && hour <= 12;
      const hours =
        isAmbiguous && !/\d\d[:h]\d\d/.test(result.text) ? [hour % 12, (hour % 12) + 12] : [hour];
      fromChrono.push({
        ...span,
        minutes: hours.map((each) => each * 60 + minute),
        isSurelyTime: true,
      });
    }
  }

  const rest = masked(text, instants);
  const fromGrammar = grammar.times.find(masked(rest, fromChrono), conventions);
  const sure = fromGrammar.filter(({ isSurelyTime }) => isSurelyTime);
  const days = findDays(
    masked(
      rest,
      sure.map((clock) => withoutDayWord(text, clock, grammar.times.trailingDay)),
    ),
    context,
  );
  return { instants, clocks: inOrder([...fromChrono, ...fromGrammar]), days };
}

/** "Tonight" in "8 tonight" names the day too. */
function withoutDayWord(text: string, { start, end }: TextRange, trailingDay: RegExp): TextRange {
  return {
    start,
    end: start + text.slice(start, end).replace(trailingDay, '').length,
  };
}

/** The offset of a zone that follows a time, as in "8 pm CET", and where the two end. */
function zoneAfter(
  text: string,
  clock: TextRange,
  context: DateContext,
): { end: number; offset?: number } {
  const match = ZONE.exec(after(text, clock));
  if (!match) return { end: clock.end };
  const [written, shift = '', name] = match;
  const end = clock.end + written.length;
  if (!name) return { end, offset: offsetIn(shift) };
  const parts = mentionsIn(`12:00 ${name}`, context)[0]?.result.start;
  if (!parts?.isCertain('timezoneOffset')) return { end: clock.end };
  return { end, offset: (parts.get('timezoneOffset') ?? 0) * MINUTE };
}

function isoDate(wall: number): string {
  return new Date(wall).toISOString().slice(0, 10);
}

function isoTime(wall: number): string {
  return new Date(wall).toISOString().slice(11, 16);
}

function dateTitle(wall: number, { grammar, hasPack }: DateContext): string {
  return hasPack ? grammar.dates.format(wall) : isoDate(wall);
}

function timeTitle(wall: number, { grammar, hasPack }: DateContext): string {
  const time = new Date(wall);
  return hasPack ? grammar.times.format(time.getUTCHours(), time.getUTCMinutes()) : isoTime(wall);
}
