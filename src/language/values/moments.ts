import type { ReaderOptions } from '../reader.ts';
import { DAY, instantsAt, isoOf, MINUTE, offsetIn, startOfDay, wallTimeAt } from './calendar.ts';
import { mentionsIn } from './chrono.ts';
import { findClockTimes, type ClockTime } from './clock.ts';
import { findDays, type Almanac } from './days.ts';
import { after, inOrder, isAlone, masked, spanOf, type Found, type Span } from './spans.ts';
import type { Days } from './tense.ts';

/** A point in time that needs no zone: "in 2 hours", or ISO with an offset. */
interface Instant extends Span {
  instant: number;
}

const ISO = /\b\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:\d\d)/g;
const ZONE = /^ ?(?:(?:UTC|GMT)([+-]\d\d?(?::?\d\d)?)?|([A-Z]{1,3}T))\b/;
const LINK = /^[\s,]*(?:(?:at|on|@|around|by|um|am|à|a las|às|om)\s*)?$/i;

/** Made at first use, since it loads the locale's data. */
let longDate: Intl.DateTimeFormat | undefined;

export function findDates(text: string, almanac: Almanac, setting: ReaderOptions): Found[] {
  const { instants, days } = partsOf(text, almanac, setting);
  const stated = instants
    .filter(({ start }) => /\d{4}/.test(text.slice(start, start + 4)))
    .map(({ instant, ...span }) => ({ ...span, days: [wallTimeAt(instant, setting.timeZone)] }));
  return inOrder([...stated, ...days]).map(({ start, end, days: walls }) => ({
    start,
    end,
    readings: walls.map((wall) => ({ value: isoDate(wall), title: dateTitle(wall, almanac) })),
  }));
}

export function findTimes(text: string, almanac: Almanac, setting: ReaderOptions): Found[] {
  const { instants, clocks } = partsOf(text, almanac, setting);
  const local = (instant: number): number => wallTimeAt(instant, setting.timeZone);
  const times = [
    ...instants.map(({ instant, ...span }) => ({ ...span, walls: [local(instant)] })),
    ...clocks.map((clock) => {
      const { end, offset } = zoneAfter(text, clock, almanac);
      const walls = clock.minutes.map((minute) => startOfDay(almanac.wall) + minute * MINUTE);
      const moved = offset === undefined ? walls : walls.map((wall) => local(wall - offset));
      return { start: clock.start, end, walls: moved };
    }),
  ];
  return inOrder(times).map(({ walls, ...span }) => ({
    ...span,
    readings: walls.map((wall) => ({ value: isoTime(wall), title: timeTitle(wall, almanac) })),
  }));
}

/** A day without a time is not found. A time without a day is the next such time. */
export function findDateTimes(text: string, almanac: Almanac, setting: ReaderOptions): Found[] {
  const { timeZone } = setting;
  const { instants, clocks, days } = partsOf(text, almanac, setting);
  const parts = inOrder<ClockTime | Days>([...clocks, ...days]);

  const paired = parts.flatMap((clock, index) => {
    if (!('minutes' in clock)) return [];
    const { end, offset } = zoneAfter(text, clock, almanac);
    const neighbours = [parts[index - 1], parts[index + 1]].filter(
      (part) => part !== undefined && 'days' in part,
    );
    const beside = neighbours.find((part) =>
      LINK.test(text.slice(Math.min(part.end, end), Math.max(part.start, clock.start))),
    );
    const day = beside ?? (days.length === 1 ? days[0] : undefined);
    if (!day && days.length > 0) return [];

    const walls = clock.minutes.flatMap((minute) => {
      const today = startOfDay(almanac.wall) + minute * MINUTE;
      if (!day) return today < almanac.wall ? today + DAY : today;
      return day.days.map((start) => start + minute * MINUTE);
    });
    return {
      start: Math.min(clock.start, beside?.start ?? Infinity),
      end: Math.max(end, beside?.end ?? 0),
      moments: walls.flatMap((wall) =>
        offset === undefined ? instantsAt(wall, timeZone) : wall - offset,
      ),
    };
  });

  const stated = instants.map(({ instant, ...span }) => ({ ...span, moments: [instant] }));
  return inOrder([...stated, ...paired])
    .filter(({ moments }) => moments.length > 0)
    .map(({ moments, ...span }) => ({
      ...span,
      readings: moments.map((instant) => {
        const value = isoOf(instant, timeZone);
        const wall = wallTimeAt(instant, timeZone);
        const isPlain = wall % MINUTE === 0 && instantsAt(wall, timeZone).length === 1;
        const title = `${dateTitle(wall, almanac)}, ${timeTitle(wall, almanac)}`;
        return { value, title: isPlain ? title : value };
      }),
    }));
}

interface Parts {
  instants: Instant[];
  clocks: ClockTime[];
  days: Days[];
}

function partsOf(written: string, almanac: Almanac, { now }: ReaderOptions): Parts {
  const { chrono, conventions, wall } = almanac;
  const stamps = [...written.matchAll(ISO)].map((match) => ({
    ...spanOf(match),
    instant: Date.parse(match[0]),
  }));
  const text = masked(written, stamps).replace(/(?<=\d{4}-\d\d-\d\d)T(?=\d)/g, ' ');
  const instants = stamps.filter(({ instant }) => !Number.isNaN(instant));
  const foreign: ClockTime[] = [];

  for (const { result, ...span } of mentionsIn(text, chrono, wall)) {
    const tags = result.tags();
    const isNow = tags.has('casualReference/now') && isAlone(text, span);
    const isDuration = /^for\b/i.test(result.text);
    if (isNow || (tags.has('result/relativeDateAndTime') && !isDuration)) {
      const instant = now + result.start.date().getTime() - result.refDate.getTime();
      instants.push({ ...span, instant: Math.floor(instant / MINUTE) * MINUTE });
    } else if (conventions.language !== 'en' && result.start.isCertain('hour')) {
      const [hour, minute] = [result.start.get('hour') ?? 0, result.start.get('minute') ?? 0];
      const isOpen = !result.start.isCertain('meridiem') && hour >= 1 && hour <= 12;
      const hours =
        isOpen && !/\d\d[:h]\d\d/.test(result.text) ? [hour % 12, (hour % 12) + 12] : [hour];
      foreign.push({
        ...span,
        minutes: hours.map((each) => each * 60 + minute),
        isSurelyTime: true,
      });
    }
  }

  const rest = masked(text, instants);
  const own = findClockTimes(masked(rest, foreign), conventions);
  const sure = own.filter(({ isSurelyTime }) => isSurelyTime);
  const days = findDays(
    masked(
      rest,
      sure.map((clock) => withoutDayWord(text, clock)),
    ),
    almanac,
  );
  return { instants, clocks: inOrder([...foreign, ...own]), days };
}

/** "Tonight" in "8 tonight" names the day too. */
function withoutDayWord(text: string, { start, end }: Span): Span {
  return {
    start,
    end: start + text.slice(start, end).replace(/ (?:tonight|this \w+)$/i, '').length,
  };
}

function zoneAfter(
  text: string,
  clock: Span,
  { chrono, wall }: Almanac,
): { end: number; offset?: number } {
  const match = ZONE.exec(after(text, clock));
  if (!match) return { end: clock.end };
  const [written, shift = '', name] = match;
  const end = clock.end + written.length;
  if (!name) return { end, offset: offsetIn(shift) };
  const parts = mentionsIn(`12:00 ${name}`, chrono, wall)[0]?.result.start;
  if (!parts?.isCertain('timezoneOffset')) return { end: clock.end };
  return { end, offset: (parts.get('timezoneOffset') ?? 0) * MINUTE };
}

function isoDate(wall: number): string {
  return new Date(wall).toISOString().slice(0, 10);
}

function isoTime(wall: number): string {
  return new Date(wall).toISOString().slice(11, 16);
}

function dateTitle(wall: number, { conventions }: Almanac): string {
  longDate ??= new Intl.DateTimeFormat('en-GB', { dateStyle: 'long', timeZone: 'UTC' });
  return conventions.language === 'en' ? longDate.format(wall) : isoDate(wall);
}

function timeTitle(wall: number, { conventions }: Almanac): string {
  if (conventions.language !== 'en') return isoTime(wall);
  const hour = new Date(wall).getUTCHours();
  return `${hour % 12 || 12}${isoTime(wall).slice(2)} ${hour < 12 ? 'am' : 'pm'}`;
}
