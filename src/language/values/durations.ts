import type { Conventions } from './conventions.ts';
import type { NumberGrammar } from './grammar.ts';
import { mentionsIn, type Measure } from './neighbours.ts';
import type { Unit } from './number-words.ts';
import { boundIn, sourceOf } from './numbers.ts';
import {
  addedFractionAt,
  endsPhrase,
  quantityAt,
  rounded,
  skipOf,
  type Source,
} from './quantities.ts';
import { inOrder, masked, spanOf, type Found } from './spans.ts';
import type { Taken } from './tokens.ts';

type Duration = Partial<Record<Unit, number>>;

/** From the largest. Each says how a fraction of it is carried down. Months differ in length. */
const UNITS: [unit: Unit, letter: string, smaller?: [Unit, number]][] = [
  ['year', 'Y', ['month', 12]],
  ['month', 'M'],
  ['fortnight', '', ['week', 2]],
  ['week', 'W', ['day', 7]],
  ['day', 'D', ['hour', 24]],
  ['hour', 'H', ['minute', 60]],
  ['minute', 'M', ['second', 60]],
  ['second', 'S'],
];
const ORDER = UNITS.map(([unit]) => unit);
const ISO =
  /\bP(?=T?\d)(?:(\d{1,9})Y)?(?:(\d{1,9})M)?()(?:(\d{1,9})W)?(?:(\d{1,9})D)?(?:T(?=\d)(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9})S)?)?\b/g;

/** Lengths of time, in ISO 8601. The units stay as they were given: "90 minutes" is PT90M. */
export function findDurations(
  text: string,
  conventions: Conventions,
  grammar: NumberGrammar,
  label?: string,
): Found[] {
  const stated = [...text.matchAll(ISO)].map((match) => {
    const counts = ORDER.flatMap((unit, at): [Unit, number][] =>
      match[at + 1] ? [[unit, Number(match[at + 1])]] : [],
    );
    return { ...spanOf(match), values: [Object.fromEntries(counts)] };
  });
  const source = sourceOf(masked(text, stated), conventions, grammar);
  const { words, tokens } = source;
  const mentions = mentionsIn(source, (at) => durationsAt(source, at), boundIn(label, words));
  const lengths = mentions.filter(({ at, next }, index) => {
    const isAfter = [1, 2, 3].some((back) => words.beforeMoment(tokens, at - back)?.next === at);
    // The "a day" in "2 hours a day".
    const isRate = mentions[index - 1]?.next === at && words.articles(tokens, at) !== undefined;
    return !isAfter && !isRate && !words.afterMoment(tokens, next);
  });

  return inOrder([...stated, ...lengths]).flatMap(({ start, end, values }) => {
    const exact = values.flatMap((duration) => inWholeUnits(duration) ?? []);
    const titles = new Map(
      exact.map((duration) => [isoOf(duration), titleOf(duration, grammar.code)]),
    );
    const readings = [...titles].map(([value, title]) => ({ value, title }));
    return readings.length > 0 ? { start, end, readings } : [];
  });
}

/** A number with no unit is given too, with no value, so that "2 or 3 days" is not "3 days". */
function durationsAt(source: Source, at: number): Measure<Duration> | undefined {
  const [first, second] = [durationAt(source, at), durationAt({ ...source, reading: 1 }, at)];
  if (first) return { next: first.next, values: [first.value, second?.value ?? first.value] };
  const bare = quantityAt(source, at);
  const { words, tokens } = source;
  const isLinked = bare && (words.or(tokens, bare.next) ?? words.to(tokens, bare.next));
  return bare && (!bare.needsUnit || isLinked) ? { next: bare.next, values: [] } : undefined;
}

function durationAt(source: Source, from: number): Taken<Duration> | undefined {
  const { words, tokens } = source;
  const first = termAt(source, from);
  if (!first) return undefined;
  let { unit, next } = first;
  const duration: Duration = { [unit]: first.count };
  for (;;) {
    const afterComma = tokens[next]?.key === ',' ? next + 1 : next;
    const at = words.and(tokens, afterComma)?.next ?? afterComma;
    // The "a day" in "2 weeks a day" is no term, where the one in "2 weeks and a day" is.
    const term =
      at === next && words.articles(tokens, at) && !words.cardinals(tokens, at)
        ? undefined
        : termAt(source, at, unit);
    if (!term || ORDER.indexOf(term.unit) <= ORDER.indexOf(unit)) break;
    ({ unit, next } = term);
    duration[unit] = term.count;
  }

  const fraction = addedFractionAt(source, next, 0);
  if (fraction)
    return {
      value: { ...duration, [unit]: (duration[unit] ?? 0) + fraction.value },
      next: fraction.next,
    };
  // "1 hour 30" and "1h30".
  const rest = quantityAt(source, words.and(tokens, next)?.next ?? next);
  const isJoined = tokens[next]?.start === tokens[next - 1]?.end;
  if (!rest || rest.needsUnit) return { value: duration, next };
  if (words.isMisspeltUnit(tokens[rest.next])) return { value: { [unit]: NaN }, next: rest.next };
  if (!isJoined && !endsPhrase(source, rest.next)) return { value: duration, next };
  // "Deux heures trois quarts".
  if (rest.value < 1 && rest.value > 0)
    return { value: { ...duration, [unit]: (duration[unit] ?? 0) + rest.value }, next: rest.next };
  const smaller = unit === 'hour' ? 'minute' : 'second';
  const isClock = (unit === 'hour' || unit === 'minute') && rest.value < 60;
  return { value: { ...duration, [smaller]: isClock ? rest.value : NaN }, next: rest.next };
}

/** "2 hours", "half an hour". An "m" is a minute only beside hours, since it may be a month. */
function termAt(
  source: Source,
  at: number,
  larger?: Unit,
): { unit: Unit; count: number; next: number } | undefined {
  const { words, tokens } = source;
  const quantity = quantityAt(source, at);
  if (!quantity) {
    // "Hora y media" needs no count.
    const unit = (tokens[at]?.key.length ?? 0) > 2 ? words.units(tokens, at) : undefined;
    return (
      unit &&
      addedFractionAt(source, unit.next, 0) && { unit: unit.value, count: 1, next: unit.next }
    );
  }
  const unitAt = quantity.value < 1 ? skipOf(source, quantity.next) : quantity.next;
  const unit = words.units(tokens, unitAt);
  if (larger === 'hour' && tokens[unitAt]?.key === 'm')
    return { unit: 'minute', count: quantity.value, next: unitAt + 1 };
  // "A second" is seldom a length of time.
  const isOther = quantity.needsUnit && unit?.value === 'second';
  return unit && !isOther
    ? { unit: unit.value, count: quantity.value, next: unit.next }
    : undefined;
}

/** ISO 8601, as JSON Schema has it, allows no fractions, and weeks only alone. */
function inWholeUnits(given: Duration): Duration | undefined {
  const duration = { ...given };
  for (const [unit, letter, smaller] of UNITS) {
    const count = rounded(duration[unit] ?? 0);
    const isMixed = Object.values(duration).filter(Boolean).length > 1 || !Number.isInteger(count);
    const whole = letter === '' || (unit === 'week' && isMixed) ? 0 : Math.floor(count);
    if (!(count < 1e9) || (whole !== count && !smaller)) return undefined;
    duration[unit] = whole;
    if (smaller)
      duration[smaller[0]] =
        (duration[smaller[0]] ?? 0) + Math.round((count - whole) * smaller[1] * 1e6) / 1e6;
  }
  return duration;
}

function isoOf(duration: Duration): string {
  const parts = UNITS.map(([unit, letter]) => (duration[unit] ? `${duration[unit]}${letter}` : ''));
  const hour = ORDER.indexOf('hour');
  const [date, time] = [parts.slice(0, hour).join(''), parts.slice(hour).join('')];
  return date + time === '' ? 'PT0S' : `P${date}${time && 'T'}${time}`;
}

function titleOf(duration: Duration, language: string): string {
  const used = ORDER.filter((unit) => duration[unit]);
  const format = (unit: string, count = 0): string =>
    count.toLocaleString(language, {
      style: 'unit',
      unit,
      unitDisplay: 'long',
      useGrouping: false,
    });
  return used.map((unit) => format(unit, duration[unit])).join(' ') || format('minute');
}
