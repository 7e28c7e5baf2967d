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
