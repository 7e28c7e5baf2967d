import type { Json } from './json.ts';

const DAY = 86_400;

/** The seconds in each unit, in the order of ISO 8601. A month counts as a twelfth of 365 days. */
const SECONDS = {
  year: 365 * DAY,
  month: (365 * DAY) / 12,
  week: 7 * DAY,
  day: DAY,
  hour: 3600,
  minute: 60,
  second: 1,
};

const counts = (letters: string[]): string =>
  letters.map((letter) => String.raw`(?:(\d+(?:\.\d+)?)${letter})?`).join('');
const DURATION = new RegExp(
  String.raw`^P(?!$)${counts(['Y', 'M', 'W', 'D'])}(?:T(?!$)${counts(['H', 'M', 'S'])})?$`,
);

interface DurationPart {
  unit: string;
  count: number;
  seconds: number;
}

/** The units of an ISO 8601 duration, such as PT1H30M, without those that it has none of. */
export function durationIn(value: Json): DurationPart[] | undefined {
  const match = typeof value === 'string' && DURATION.exec(value);
  if (!match) return undefined;
  return Object.entries(SECONDS).flatMap(([unit, each], at) => {
    const count = Number(match[at + 1] ?? 0);
    return count > 0 ? { unit, count, seconds: count * each } : [];
  });
}

/** How long an ISO 8601 duration is. */
export function secondsIn(value: Json): number | undefined {
  return durationIn(value)?.reduce((sum, { seconds }) => sum + seconds, 0);
}

const UNITS: [RegExp, number][] = [
  [/^(?:s|secs?|seconds?)$/, SECONDS.second],
  [/^(?:m|mins?|minutes?)$/, SECONDS.minute],
  [/^(?:h|hrs?|hours?)$/, SECONDS.hour],
  [/^(?:d|days?)$/, SECONDS.day],
  [/^(?:w|weeks?)$/, SECONDS.week],
  [/^months?$/, SECONDS.month],
  [/^years?$/, SECONDS.year],
];
const PART = /(\d{1,9}(?:\.\d{1,9})?) ?([a-z]{1,7}) ?/gy;

/** How long a time is that an author wrote, as `90s`, `1h30m` or `2 days`, or that a `duration` holds. */
export function millisecondsIn(value: Json): number | undefined {
  // A lone capital stays, since "5M" may be months.
  const text = (typeof value === 'string' ? value : '')
    .replace(/[a-z]{2,}/gi, (word) => word.toLowerCase())
    .replace(/\s+/g, ' ')
    .replace(/(?:,| and|, and) (?=\d)/g, ' ');
  const parts = [...text.matchAll(PART)];
  const isWritten = parts.length > 0 && parts.map(([part]) => part).join('') === text;
  const seconds = isWritten
    ? parts.reduce(
        (sum, [, count, unit = '']) =>
          sum + Number(count) * (UNITS.find(([names]) => names.test(unit))?.[1] ?? NaN),
        0,
      )
    : secondsIn(value);
  return seconds !== undefined && seconds <= 100 * SECONDS.year
    ? Math.round(seconds * 1000)
    : undefined;
}
