// Times of day, and distances from now in hours and minutes.
import { DAY, HOUR } from './calendar.ts';
import { lengthOf, otherParses, timesOf } from './clock-readings.ts';
import type { Sentence } from './sentence.ts';
import { before } from './spans.ts';
import type { Match, Term, TokenRange } from './term-patterns.ts';

export interface ClockPhrase extends TokenRange {
  /** Each reading, in milliseconds after midnight. None when the words beside it are not read. */
  times: number[];
  /** False for a bare "7", which is a time only if a time was asked for. */
  isSure: boolean;
  /** Midnight or the small hours, which people count with the day before. */
  isLate: boolean;
  /** Its day is not simply the next: "5pm on my birthday", "I was charged at 8". */
  needsDay: boolean;
}

interface InstantPhrase extends TokenRange {
  /** In milliseconds. */
  fromNow: number;
}

const CLOCK =
  '[lead:dayPart ,? at?] [distance:number|quarter unit:minutes? past] fraction? ' +
  'hour:number|digitTime|compactTime|noon hourMark? ' +
  '[plus? minute:number|quarter minuteUnit:minutes?] hourMark? meridiem? dayPart?';
const LENGTH =
  'count:number|decimal|one|quarter [and one? more:quarter] of? one? unit:minutes ' +
  '[and? one? rest:number|quarter restUnit:minutes?]';
const INSTANTS = [
  `sign:hence|direction ${LENGTH}`,
  `${LENGTH} sign:ago`,
  'sign:hence digitTime',
  'now',
];
/** "From 7pm to 6" is more likely a change of time than a range of 11 hours. */
const LONGEST_RANGE = 10 * HOUR;
const RANGE_END = `to|-|or at? ${CLOCK}`;
const OFFSET = `${LENGTH} sign:direction`;

/** "In 2 hours" and "now". Their tokens are claimed, so that they are not read as anything else. */
export function takeInstants(sentence: Sentence): InstantPhrase[] {
  const found: InstantPhrase[] = [];
  for (let from = 0; from < sentence.length; from++) {
    if (!sentence.hasMeaning(from)) continue;
    const match = INSTANTS.flatMap((pattern) => sentence.matches(pattern, from)).find((each) =>
      isInstant(sentence, each),
    );
    if (!match) continue;
    const isLoose = sentence.before(match, 'roughly') ?? sentence.before(match, 'number to|or|-');
    const fromNow = lengthOf(sentence, match.slots);
    if (!isLoose && !sentence.isRuledOut(match)) found.push({ ...match, fromNow });
    sentence.claim(match, 'instant');
    from = match.to - 1;
  }
  return found;
}

function isInstant(sentence: Sentence, match: Match): boolean {
  const { now, sign, unit, digitTime } = match.slots;
  if (now) return sentence.isAlone(match);
  // "After 2 hours" is a distance, but "après 2 heures" is a time of day.
  if (sign?.kind === 'direction' && (sign.value < 0 || !unit || sentence.is(unit, 'hourMark')))
    return false;
  // "Dans 1h30" is a distance, but "check in 1:30" is not.
  return sentence.isWhole(match) && (!digitTime || /^\dh/.test(sentence.written(digitTime)));
}

/** The times of day. The numbers of those that are sure are claimed, so that they are not days. */
export function takeClocks(sentence: Sentence): ClockPhrase[] {
  const matches: Match[] = [];
  for (let from = 0; from < sentence.length; from++) {
    const match = sentence.matches(CLOCK, from).find((each) => isClock(sentence, each));
    if (!match) continue;
    matches.push(match);
    from = match.to - 1;
  }

  const clocks = matches.map((match, index) => {
    const free = { from: matches[index - 1]?.to ?? 0, to: matches[index + 1]?.from ?? Infinity };
    return clockOf(sentence, match, free);
  });
  const settled = clocks.map((clock, index) =>
    withinRange(sentence, clock, clocks[index - 1], clocks[index + 1]),
  );
  for (const [index, { slots, from, to }] of matches.entries()) {
    const numbers = { from: slots.lead?.to ?? from, to: slots.dayPart?.from ?? to };
    if (clocks[index]?.isSure) sentence.claim(numbers, 'time');
  }
  return settled;
}

/** Whether the words themselves show that they are a time. */
function isMarked(sentence: Sentence, { slots }: Match): boolean {
  const { lead, distance, past, hour, minute, hourMark, meridiem, dayPart } = slots;
  return (
    [lead, hourMark, meridiem, dayPart].some(Boolean) ||
    [distance, minute].some((term) => term?.kind === 'quarter') ||
    (past !== undefined && !sentence.is(past, 'to|direction')) ||
    hour?.kind === 'noon' ||
    (hour?.kind === 'digitTime' && !sentence.written(hour).includes('.')) ||
    (slots.fraction !== undefined && sentence.endsPhrase(hour ?? slots.fraction))
  );
}

function isClock(sentence: Sentence, match: Match): boolean {
  if (!isWellFormed(sentence, match) || isSomethingElse(sentence, match)) return false;
  if (isMarked(sentence, match) || sentence.isAlone(match)) return true;
  if (match.slots.hour?.kind === 'compactTime' && !sentence.before(match, 'at')) return false;
  if (sentence.before(match, 'onlyAt')) return !sentence.after(match, 'days|months|minutes|nights');
  if (sentence.before(match, 'at|around|between')) return sentence.endsPhrase(match);
  return isEndOfRange(sentence, match);
}

function isWellFormed(sentence: Sentence, match: Match): boolean {
  const { lead, hour, minute, hourMark, plus, unit, minuteUnit } = match.slots;
  if (!hour || !sentence.isWhole(match) || timesOf(sentence, match.slots).length === 0)
    return false;
  if ([unit, minuteUnit].some((term) => term && term.value !== 1)) return false;
  // A part of the day that names the day too is left to the day: "tonight at 8".
  if (lead && sentence.is(lead, 'namedDay|weekday')) return false;

  // The last number may count the next word: "19h 20 personnes", "morning 2 tickets".
  const last = minute ?? hour;
  const isOpen = last.kind === 'number' && last.to === match.to && !sentence.endsPhrase(match);
  if (!minute) return !(isOpen && lead);
  if (isOpen || (hour.kind !== 'number' && hour.kind !== 'noon')) return false;
  if (minute.kind === 'quarter') return plus !== undefined;
  // "Dix-huit heures" is not 10:08.
  const isParted = plus !== undefined || hourMark?.to === minute.from;
  return isParted || minute.value >= 10 || sentence.written(minute).startsWith('0');
}

/** Whether the words have the form of a time, but are a length, a count or part of a day. */
function isSomethingElse(sentence: Sentence, match: Match): boolean {
  const { distance, past, hour, minute, hourMark, meridiem, dayPart } = match.slots;
  if (!hour || isRange(sentence, match) || sentence.after(match, 'money')) return true;
  // The first number of "4 para las 8" counts people.
  if (distance?.kind === 'number' && past && sentence.after(distance, 'for')) {
    if (distance.value % 5 !== 0 || sentence.before(match, 'for')) return true;
  }
  // The "midi" of "après-midi".
  if (hour.kind === 'noon')
    return (sentence.before({ ...hour, from: hour.to }, 'dayPart')?.slots.dayPart?.value ?? 0) > 13;
  // "Pendant 2 heures", but not "pour 20 heures".
  if (hourMark && sentence.is(hourMark, 'minutes') && (hour.value < 13 || hour.value > 23)) {
    if (sentence.before(match, 'for|vague|roughly')) return true;
    if (sentence.after(match, 'direction|later') && !sentence.before(match, 'at')) return true;
  }
  if (hour.kind !== 'number' || (!minute && (hourMark ?? meridiem))) return false;

  // In "May 3 10 pm" the first number is the day.
  const month = sentence.before(match, 'month the?');
  if (month && !sentence.before(month, 'number|ordinal dayMark? of?')) return true;
  if (minute ?? hour.from !== match.from) return false;
  if (sentence.before(match, 'dayLead') ?? (dayPart && sentence.is(dayPart, 'nights'))) return true;
  // "A table for 2 tonight", "for 2 in the evening".
  if (!dayPart || !sentence.before(match, 'for')) return false;
  return sentence.is(dayPart, 'namedDay') || (dayPart.value > 18 && hour.value < 4);
}

/** "From 5 to 7" and "2 to 4pm" are two times, where "10 to 4" is one. */
function isRange(sentence: Sentence, match: Match): boolean {
  const { distance, past, unit, hour, minute } = match.slots;
  if (distance?.kind !== 'number' || !past || unit || !sentence.is(past, 'to')) return false;
  const hasMinutes = minute !== undefined || hour?.kind === 'digitTime';
  const isFrom = sentence.before(match, 'from|between') !== undefined;
  return distance.value <= 23 && (hasMinutes || distance.value % 5 !== 0 || isFrom);
}

/** A plain number that is joined to a time, or that is one of two after "from". */
function isEndOfRange(sentence: Sentence, match: Match): boolean {
  const next = sentence.after(match, RANGE_END);
  if (next && isMarked(sentence, next) && !sentence.before(match, 'for|dayLead')) return true;
  if (next && sentence.before(match, 'from') && sentence.endsPhrase(next)) return true;
  const first = 'meridiem|hourMark|digitTime|noon to|-|or';
  const lead =
    sentence.before(match, first) ?? sentence.before(match, 'from|between number to|and');
  return lead !== undefined && sentence.endsPhrase(match);
}

/** `free` is the room between the times before and after it. */
function clockOf(sentence: Sentence, match: Match, free: TokenRange): ClockPhrase {
  const { lead, dayPart, hour } = match.slots;
  const part = dayPart ?? lead ?? dayPartNear(sentence, match, free);
  const at = sentence.before(match, 'at');
  // "An hour before noon".
  const offset = sentence.before(at ?? match, OFFSET);
  const range = { from: (offset ?? at ?? match).from, to: match.to };
  const shift = offset ? lengthOf(sentence, offset.slots) % DAY : 0;
  const times = [match.slots, ...otherParses(sentence, match)]
    .flatMap((slots) => timesOf(sentence, slots, part))
    .map((time) => (time + shift + DAY) % DAY);
  const isNight = (part?.value ?? 0) > 18 && times.every((time) => time < 6 * HOUR);
  return {
    ...range,
    times: isUnexplained(sentence, range) ? [] : [...new Set(times)],
    // The French "à" is "to" as well.
    isSure:
      // "Cinq et demi" is a number too.
      (isMarked(sentence, match) && !sentence.is(match, 'number plus quarter')) ||
      (at !== undefined && !sentence.is(at, 'to') && sentence.endsPhrase(match)),
    isLate: hour?.value === 24 || isNight,
    needsDay: sentence.after(range, 'on') !== undefined || sentence.mayBePast(range),
  };
}

/** Whether the words beside a time rule it out, or change it in a way that is not read. */
function isUnexplained(sentence: Sentence, range: TokenRange): boolean {
  const past = sentence.before(range, 'past');
  return (
    hasUnreadZone(sentence, range) ||
    sentence.isRuledOut(range) ||
    sentence.isBound(range) ||
    // "A little past 6", and "10 : 15".
    (past !== undefined && !sentence.is(past, 'to|direction|for')) ||
    /\d : ?$/.test(before(sentence.text, sentence.spanOf(range))) ||
    ['minutes direction|past the?', 'quarter of'].some((lead) => sentence.before(range, lead)) ||
    ['and one quarter', 'and roughly', `added ${LENGTH}`].some((rest) =>
      sentence.after(range, rest),
    )
  );
}

/** "5pm Tokyo time". A zone in capitals, such as "EST", is read later. */
function hasUnreadZone(sentence: Sentence, range: TokenRange): boolean {
  // The "heure" of "18h heure de Paris" has been taken with the time.
  const zone = sentence.after(range, 'zone') ?? sentence.matches('zone', range.to - 1)[0];
  if (zone) return !/^(?:[A-Z]{1,3}T|UTC)$/.test(sentence.written(zone));
  const place = sentence.after(range, 'one:word other:word? zoneMark')?.slots;
  const isPlace = (word?: Term): boolean => !word || !sentence.hasMeaning(word.from);
  return place !== undefined && isPlace(place.one) && isPlace(place.other);
}

/** A part of the day in the same clause: "Friday evening, at about 7". */
function dayPartNear(sentence: Sentence, match: Match, free: TokenRange): Term | undefined {
  for (const step of [-1, 1]) {
    let index = step < 0 ? match.from - 1 : match.to;
    for (let left = 10; left > 0 && index >= free.from && index < free.to; left--, index += step) {
      const part = sentence.matches('dayPart', index)[0]?.slots.dayPart;
      if (part && !sentence.is(part, 'nights')) return part;
      if (part && !sentence.before(part, 'number|one|of|the|for')) return part;
      if (sentence.matches('and|or', index).length > 0) break;
    }
  }
  return undefined;
}

/** In "9 to 5pm", the end that is sure settles the other, as the shorter range. */
function withinRange(
  sentence: Sentence,
  clock: ClockPhrase,
  previous: ClockPhrase | undefined,
  next: ClockPhrase | undefined,
): ClockPhrase {
  const isRangeOf = (one: ClockPhrase, other: ClockPhrase): boolean =>
    sentence.joins(one, sentence.before(one, 'between') ? 'and' : 'to|-', other);
  const nearest = (end: ClockPhrase, sign: number): ClockPhrase => {
    const gapOf = (time: number): number => (sign * (time - (end.times[0] ?? 0)) + DAY - 1) % DAY;
    const times = clock.times.filter((time) => gapOf(time) < LONGEST_RANGE);
    return times.length === 1 ? { ...clock, times } : clock;
  };
  if (next?.times.length === 1 && isRangeOf(clock, next)) return nearest(next, -1);
  if (previous?.times.length === 1 && isRangeOf(previous, clock)) return nearest(previous, 1);
  return clock;
}
