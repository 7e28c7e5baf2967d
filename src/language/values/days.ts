// Reads each day of a sentence in the light of the words and the other days around it.
import { DAY, isOnCalendar, type Direction } from './calendar.ts';
import { findDayPhrases, isPeriod, type DayPhrase } from './day-phrases.ts';
import { readingsOf, type DayParts, type Viewpoint } from './day-readings.ts';
import type { Sentence } from './sentence.ts';
import type { TextRange } from './spans.ts';
import type { TokenRange } from './term-patterns.ts';

/** Words that speak of a day. */
export interface Days extends TextRange {
  /** Each reading, as the wall time at which the day starts. None if they name no one day. */
  days: number[];
}

type Link = 'range' | 'list' | undefined;

/** How many tokens away "next week" may be from a weekday that it bears on. */
const PERIOD_REACH = 12;
/** How many days of a list may share one month. */
const LONGEST_LIST = 6;
const REST_OF_LIST = `${'[, the? number|ordinal] '.repeat(LONGEST_LIST - 3)},? and|or the? number|ordinal`;

/** The caller takes the times of day first. */
export function findDays(sentence: Sentence, start: Omit<Viewpoint, 'directions'>): Days[] {
  const phrases = standing(sentence, findDayPhrases(sentence), start.anchor !== undefined);
  const ruledOut = ruledOutAmong(sentence, phrases);
  const found: Days[] = [];
  let earlier: number[] = [];

  for (const [index, phrase] of phrases.entries()) {
    const view = { ...start, directions: directionsAt(sentence, phrase, start.anchor) };
    const previous = phrases[index - 1];
    const range = withLead(sentence, phrase);
    const isRuledOut = ruledOut.has(phrase);
    const days =
      beforeNext(phrase, linkedTo(sentence, phrases, index, 1), view) ??
      afterEarlier(phrase.parts, linkOf(sentence, previous, phrase), earlier, view);
    const all = [...new Set(withPeriods(sentence, phrases, index, days, view))];

    const isRead = !isRuledOut && !sentence.isBound(range);
    found.push({ ...sentence.spanOf(range), days: isRead ? all.filter(isOnCalendar) : [] });
    // In "not 5 March, the 3rd", the month still holds.
    const startOfMonth = (day: number): number => day - (new Date(day).getUTCDate() - 1) * DAY;
    if (isRuledOut) earlier = phrase.parts.month ? all.map(startOfMonth) : [];
    else if (all.length > 0) earlier = all.slice(0, 2);
  }
  return found;
}

/** Settles the phrases that can't stand alone, and drops those that speak of no day. */
function standing(sentence: Sentence, phrases: DayPhrase[], hasAnchor: boolean): DayPhrase[] {
  const hasDay = phrases.some(({ parts }) => parts.role !== 'number' && parts.role !== 'length');
  return phrases.flatMap((phrase, index) => {
    const { role, ...parts } = phrase.parts;
    // A length gives a stay's last day, unless the message gives a day itself.
    if (role === 'length') return hasAnchor && !hasDay && parts.offset ? { ...phrase, parts } : [];
    const previous = phrases[index - 1];
    // "August 10 to 22, 2028".
    if (parts.day && parts.year && !parts.month && linkOf(sentence, previous, phrase))
      return { ...phrase, parts: { ...parts, month: previous?.parts.month } };
    if (role !== 'number') return phrase;
    const isDated = (step: Direction): boolean =>
      linkedTo(sentence, phrases, index, step).some(
        (other) => has(other.parts, 'day') && !other.parts.role,
      );
    const isStart = isDated(1) && !sentence.before(phrase, 'for');
    const isEnd = isDated(-1) && sentence.endsPhrase(phrase);
    return isStart || isEnd ? { ...phrase, parts } : [];
  });
}

/** "Not Monday or Tuesday" rules out both. */
function ruledOutAmong(sentence: Sentence, phrases: DayPhrase[]): Set<DayPhrase> {
  const lists: DayPhrase[][] = [];
  for (const [index, phrase] of phrases.entries()) {
    if (linkOf(sentence, phrases[index - 1], phrase)) lists.at(-1)?.push(phrase);
    else lists.push([phrase]);
  }
  const isRuledOut = (phrase: DayPhrase): boolean =>
    sentence.isRuledOut(withLead(sentence, phrase));
  return new Set(lists.filter((list) => list.some(isRuledOut)).flat());
}

/** With the "on the" before it, and the "evening" after it. */
function withLead(sentence: Sentence, phrase: DayPhrase): TokenRange {
  const lead = sentence.before(phrase, 'on? the?');
  const isLabel = lead && sentence.matches('from|to|of', lead.from).length > 0;
  const close = sentence.written(phrase).includes('(') ? sentence.after(phrase, ')') : undefined;
  const part = sentence.after(phrase, 'dayPart');
  const isFree = part && !sentence.after(part, ',? at? time');
  return {
    from: lead && !isLabel ? lead.from : phrase.from,
    to: (close ?? (isFree ? part : phrase)).to,
  };
}

function directionsAt(sentence: Sentence, phrase: DayPhrase, anchor?: number): Direction[] {
  if (sentence.before(phrase, 'since on? the?')) return [-1];
  return anchor === undefined && sentence.mayBePast(phrase) ? [-1, 1] : [1];
}

function linkOf(sentence: Sentence, one?: DayPhrase, other?: DayPhrase): Link {
  if (!one || !other) return undefined;
  const joins = (link: string): boolean =>
    sentence.joins(one, `dayMark? dayPart? at? time? ,? ${link} on? the|that?`, other);
  const isHyphened =
    sentence.text.charAt(sentence.spanOf(one).end) === '-' && one.to === other.from;
  if (isHyphened || joins('to|-') || (joins('and') && sentence.before(one, 'between the?')))
    return 'range';
  // A comma links days only in a list that goes on to its "and": "3, 4 and 5 May".
  const isListed =
    has(one.parts, 'day') &&
    sentence.joins(one, ', the?', other) &&
    sentence.after(other, REST_OF_LIST);
  return joins('and|or') || isListed ? 'list' : undefined;
}

/** The days that follow in the same list or range, or those that go before. The nearest is first. */
function linkedTo(
  sentence: Sentence,
  phrases: DayPhrase[],
  index: number,
  step: Direction,
): DayPhrase[] {
  const linked: DayPhrase[] = [];
  for (let at = index; linked.length < LONGEST_LIST; at += step) {
    const [near, far] = [phrases[at], phrases[at + step]];
    if (!far || !(step > 0 ? linkOf(sentence, near, far) : linkOf(sentence, far, near))) break;
    linked.push(far);
    if (hasMonth(far.parts) || !isDate(far.parts)) break;
  }
  return linked;
}

function has(parts: DayParts, ...keys: (keyof DayParts)[]): boolean {
  return keys.some((key) => parts[key] !== undefined);
}

const hasYear = (parts: DayParts): boolean =>
  has(parts, 'year', 'yearsAhead', 'monthsAhead') || /\D\d+\D/.test(parts.digits ?? '');
const hasMonth = (parts: DayParts): boolean => has(parts, 'month', 'monthsAhead', 'digits');
const isDate = (parts: DayParts): boolean => has(parts, 'day', 'digits');

/** In "the 10th to the 12th of October", the first day takes its month or year from the second. */
function beforeNext(
  { parts }: DayPhrase,
  linked: DayPhrase[],
  view: Viewpoint,
): number[] | undefined {
  const next = linked.at(-1);
  if (!next || !isDate(parts) || !isDate(next.parts)) return undefined;
  const borrows = [hasMonth, hasYear].some((gives) => gives(next.parts) && !gives(parts));
  if (!borrows) return undefined;
  return readingsOf(next.parts, view).flatMap((anchor) =>
    readingsOf(parts, { ...view, anchor, directions: [-1] }),
  );
}

/** `earlier` has the readings of the day before it in the message. */
function afterEarlier(parts: DayParts, link: Link, earlier: number[], view: Viewpoint): number[] {
  if (earlier.length === 0) return readingsOf(parts, view);
  const isDayAlone = has(parts, 'day') && !hasMonth(parts);
  const from = (gap: number): number[] =>
    earlier.flatMap((day) => readingsOf(parts, { ...view, anchor: day + gap, directions: [1] }));
  if (isDayAlone && !link) return [...from(0), ...readingsOf(parts, view)];
  if (isDate(parts) && (isDayAlone || link === 'range')) {
    const days = from(isDayAlone ? DAY : 0);
    // "From March 10 to March 5" is more likely a change of day than a range of a year.
    const justBefore = earlier.flatMap((anchor) =>
      readingsOf(parts, { ...view, anchor, directions: [-1] }).filter(
        (day) => day < anchor && anchor - day <= (isDayAlone ? 7 : 62) * DAY,
      ),
    );
    return [...days, ...justBefore];
  }
  const isOffsetAlone = Object.keys(parts).join() === 'offset' || has(parts, 'orFromToday');
  const countsOn = isOffsetAlone || parts.shift === 'following';
  if (link === 'range' || countsOn) return from(0);
  // "Arrive on 10 March and leave on Friday" may mean either Friday.
  const isWeekdayAlone = Object.keys(parts).join() === 'weekday' && link === undefined;
  return [...(isWeekdayAlone ? from(0) : []), ...readingsOf(parts, view)];
}

/** "Next week, perhaps on Tuesday" adds the reading that the period gives, or rules the day out. */
function withPeriods(
  sentence: Sentence,
  phrases: DayPhrase[],
  index: number,
  days: number[],
  view: Viewpoint,
): number[] {
  const phrase = phrases[index];
  if (!phrase || has(phrase.parts, 'shift', 'daysAhead', 'fromToday', 'offset', 'weeksAhead'))
    return days;
  const { parts } = phrase;
  for (const other of [phrases[index - 1], phrases[index + 1]]) {
    if (!other || Math.max(other.from - phrase.to, phrase.from - other.to) > PERIOD_REACH) continue;
    // "Tuesday or Wednesday next week".
    const link = linkOf(sentence, phrase, other);
    const isShared = link !== undefined && !isDate(parts);
    const period = isShared ? { weeksAhead: other.parts.weeksAhead } : other.parts;
    if (!isPeriod(period) || sentence.isRuledOut(other)) continue;
    const adds =
      (has(period, 'weeksAhead') && !isDate(parts)) ||
      (has(period, 'month', 'monthsAhead') && !hasMonth(parts)) ||
      (has(period, 'year', 'yearsAhead') && hasMonth(parts) && !hasYear(parts));
    if (!adds) continue;
    const within = readingsOf({ ...period, ...parts }, view);
    const isSettled = isShared && link === 'list';
    return isSettled || within.length === 0 ? within : [...within, ...days];
  }
  return days;
}
