import type { DateGrammar } from '../values/date-grammar.ts';
import { DAY, dayOf, nearestDay, type Days, type Direction } from '../values/calendar.ts';
import { readYearless } from '../values/days.ts';
import { after, before, oneOf, spanOf, type TextRange } from '../values/spans.ts';
import { isAlone } from './frames.ts';
import { BELOW_HUNDRED, valueOfWords } from './numbers.ts';

const WEEKDAYS = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
const MONTH = String.raw`(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b`;

const HOLIDAYS = new Map([
  ['new years day', { month: 1, day: 1 }],
  ['valentines day', { month: 2, day: 14 }],
  ['halloween', { month: 10, day: 31 }],
  ['christmas eve', { month: 12, day: 24 }],
  ['christmas day', { month: 12, day: 25 }],
  ['christmas', { month: 12, day: 25 }],
  ['boxing day', { month: 12, day: 26 }],
  ['new years eve', { month: 12, day: 31 }],
]);

const HOLIDAY = new RegExp(
  String.raw`\b(${oneOf([...HOLIDAYS.keys()]).replaceAll('s ', "'?s ")})(?: (\d{4}))?\b`,
  'gi',
);
const ORDINAL = new RegExp(
  String.raw`\b(?:(${oneOf(WEEKDAYS)}),? )?(?:the )?(\d\d?)(?:st|nd|rd|th)\b(?: (?:of )?(the|this|next|last) month)?`,
  'gi',
);
const BESIDE_MONTH = [
  new RegExp(String.raw`\b${MONTH}\.? $`, 'i'),
  new RegExp(`^[ ,-]*(?:of )?${MONTH}`, 'i'),
];
const COUNTS_A_THING =
  /^ (?:one|floor|room|time|night|day|option|guest|person|birthday|street|avenue|of)\b/i;
const DISTANCE = new RegExp(
  String.raw`\b(?:in (?:a|one) fortnight|(a|\d\d?|${BELOW_HUNDRED}) (week|fortnight)s? (?:from )?(today|tomorrow)|(?:the )?day (after tomorrow|before yesterday))\b`,
  'gi',
);

const WEEK = /week|woche|semaine|semana|settimana|недел|[上下本这這来先今]个?(?:周|週|星期)/i;
const NO_SINGLE_DAY =
  /^(?:for|within)\b|week(?:end|day)|^(?:the )?(?:this|next|last|past) (?:\w+ )?(?:days|weeks?|months?|years?)$/i;
const ALSO_A_WORD = /^(?:sat|sun|wed|mon|now|so|do|di|mi|mar|mer|ma)\.?$/i;

const PAST = /last|past|letzte|vorige|vergangen|derni|pasad|passad|scors|afgelopen|прошл|前の/i;
const NEXT = /next|nächst|prochain|próxim|prossim|volgende|следующ|次の/i;

const PAST_PREPOSITION = /\b(?:since|last|past|previous|born(?: on)?) (?:the )?$/i;
const PAST_TENSE =
  /\b(?:(?:was|were)(?! \w+ing)|did|(?<!get )paid|sent|bought|lost|charged|stayed|arrived|happened)\b[^.,;!?]*$/i;

/** Made at first use, since it loads the locale's data. */
let longDate: Intl.DateTimeFormat | undefined;

export const dates: DateGrammar = {
  find: findDays,
  ignored: /the\s(?=\d)/,
  namesDay,
  isRelative: (written) => /^(?:this|last) /i.test(written),
  readWeekday,
  directionsAt,
  yearsAheadAt: (text, span) =>
    offsetOf(/^,? (?:of )?(last|this|next) year/i.exec(after(text, span))?.[1]),
  isWeekdayName: (written) => /^(?:mon|tues|wednes|thurs|fri|satur|sun)day$/i.test(written),
  rangeWord: /\s*(?:-|–|\b(?:to|until|till|through|bis|au|al?)\b)\s*/i,
  linkOf(between) {
    if (!/^,? ?(?:-|–|to|until|till|til|through|and|or) ?(?:the )?$/i.test(between))
      return undefined;
    return /or|and/i.test(between) ? 'list' : 'range';
  },
  format(day) {
    longDate ??= new Intl.DateTimeFormat('en-GB', { dateStyle: 'long', timeZone: 'UTC' });
    return longDate.format(day);
  },
};

function namesDay(text: string, span: TextRange): boolean {
  const written = text.slice(span.start, span.end);
  if (NO_SINGLE_DAY.test(written)) return false;
  const hasPreposition = /\b(?:on|for|until) $/i.test(before(text, span)) && !/now/i.test(written);
  return !ALSO_A_WORD.test(written) || hasPreposition || isAlone(text, span);
}

function directionsAt(text: string, span: TextRange): Direction[] {
  const lead = before(text, span);
  if (PAST_PREPOSITION.test(lead)) return [-1];
  return PAST_TENSE.test(lead) ? [-1, 1] : [1];
}

/** Weeks start on Monday. */
function readWeekday(
  text: string,
  span: TextRange,
  weekday: number,
  today: number,
): number[] | undefined {
  const written = text.slice(span.start, span.end);
  const monday = nearestDay(today, { weekday: 1 }, -1) ?? today;
  if (WEEK.test(written)) {
    const weeks = offsetOf(/(this|next|last) week/i.exec(written)?.[1]);
    return weeks === undefined ? undefined : [monday + (7 * weeks + ((weekday + 6) % 7)) * DAY];
  }
  if (PAST.test(written)) return [nearestDay(today - DAY, { weekday }, -1) ?? today];
  if (/^(?:on )?this/i.test(written)) return [nearestDay(today, { weekday }, 1) ?? today];

  const coming = nearestDay(today + DAY, { weekday }, 1) ?? today;
  if (/^ after next\b/i.test(after(text, span))) return [coming + 7 * DAY];
  // People disagree on "next Friday" while this week's Friday is still to come.
  if (NEXT.test(written)) return coming < monday + 7 * DAY ? [coming, coming + 7 * DAY] : [coming];
  return directionsAt(text, span).flatMap(
    (direction) => nearestDay(today + direction * DAY, { weekday }, direction) ?? [],
  );
}

/** -1 for "last", 0 for "this" and 1 for "next". */
function offsetOf(word = ''): number | undefined {
  const index = ['last', 'this', 'next'].indexOf(word.toLowerCase());
  return index < 0 ? undefined : index - 1;
}

function findDays(text: string, today: number): Days[] {
  return [
    ...[...text.matchAll(HOLIDAY)].flatMap((match) => readHoliday(text, match, today)),
    ...[...text.matchAll(ORDINAL)].flatMap((match) => readOrdinal(text, match, today)),
    ...[...text.matchAll(/\blater today\b/gi)].map((match) => ({
      ...spanOf(match),
      days: [today],
    })),
    ...[...text.matchAll(DISTANCE)].map((match) => ({
      ...spanOf(match),
      days: [today + daysAway(match) * DAY],
    })),
  ];
}

function readHoliday(text: string, match: RegExpExecArray, today: number): Days[] {
  const [, name = '', year] = match;
  const span = spanOf(match);
  const date = HOLIDAYS.get(name.toLowerCase().replace("'", ''));
  if (!date) return [];
  const days = year
    ? dayOf(Number(year), date.month, date.day)
    : readYearless(text, span, date, today, dates);
  return [{ ...span, days: [days ?? []].flat() }];
}

function readOrdinal(text: string, match: RegExpExecArray, today: number): Days[] {
  const [, weekdayName, digits, which] = match;
  const span = spanOf(match);
  const [lead, trail] = [before(text, span), after(text, span)];
  if (BESIDE_MONTH[0]?.test(lead) || BESIDE_MONTH[1]?.test(trail)) return [];
  if (COUNTS_A_THING.test(trail) && !isAlone(text, span)) return [];

  const day = Number(digits);
  const months = offsetOf(which);
  if (months !== undefined) {
    const first = new Date(nearestDay(today, { day: 1 }, -1) ?? today);
    first.setUTCMonth(first.getUTCMonth() + months);
    const days = [dayOf(first.getUTCFullYear(), first.getUTCMonth() + 1, day) ?? []].flat();
    return [{ ...span, days }];
  }
  if (!weekdayName)
    return [{ ...span, days: readYearless(text, span, { day }, today, dates), isBare: true }];

  // With no month named, the weekday tells which month is meant.
  const weekday = WEEKDAYS.indexOf(weekdayName.toLowerCase());
  const days = readYearless(text, span, { day, weekday }, today, dates);
  return [{ ...span, days: days.filter((meant) => new Date(meant).getUTCDay() === weekday) }];
}

function daysAway([, count = '', unit, from = '', beyond]: RegExpExecArray): number {
  if (beyond) return /after/i.test(beyond) ? 2 : -2;
  if (!unit) return 14;
  const times = /\d/.test(count) ? Number(count) : (valueOfWords(count) ?? 1);
  return times * (/week/i.test(unit) ? 7 : 14) + (/tomorrow/i.test(from) ? 1 : 0);
}
