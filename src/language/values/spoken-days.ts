import { DAY, dayOf, nearestDay } from './calendar.ts';
import { BELOW_HUNDRED, valueOfWords } from './number-words.ts';
import { after, before, isAlone, oneOf, spanOf } from './spans.ts';
import { daysMeant, type Days } from './tense.ts';

const WEEKDAYS = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
const MONTH = String.raw`(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b`;

const FEASTS = new Map([
  ['new years day', { month: 1, day: 1 }],
  ['valentines day', { month: 2, day: 14 }],
  ['halloween', { month: 10, day: 31 }],
  ['christmas eve', { month: 12, day: 24 }],
  ['christmas day', { month: 12, day: 25 }],
  ['christmas', { month: 12, day: 25 }],
  ['boxing day', { month: 12, day: 26 }],
  ['new years eve', { month: 12, day: 31 }],
]);

const FEAST = new RegExp(
  String.raw`\b(${oneOf([...FEASTS.keys()]).replaceAll('s ', "'?s ")})(?: (\d{4}))?\b`,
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

/** The English ways to name a day that chrono lacks: "the 12th", "a week today", "Christmas". */
export function findSpokenDays(text: string, today: number): Days[] {
  return [
    ...[...text.matchAll(FEAST)].flatMap((match) => feast(text, match, today)),
    ...[...text.matchAll(ORDINAL)].flatMap((match) => ordinal(text, match, today)),
    ...[...text.matchAll(DISTANCE)].map((match) => ({
      ...spanOf(match),
      days: [today + daysAway(match) * DAY],
    })),
  ];
}

function feast(text: string, match: RegExpExecArray, today: number): Days[] {
  const [, name = '', year] = match;
  const span = spanOf(match);
  const date = FEASTS.get(name.toLowerCase().replace("'", ''));
  if (!date) return [];
  const days = year
    ? dayOf(Number(year), date.month, date.day)
    : daysMeant(text, span, date, today);
  return [{ ...span, days: [days ?? []].flat() }];
}

function ordinal(text: string, match: RegExpExecArray, today: number): Days[] {
  const [, weekdayName, digits, which = 'the'] = match;
  const span = spanOf(match);
  const [lead, trail] = [before(text, span), after(text, span)];
  if (BESIDE_MONTH[0]?.test(lead) || BESIDE_MONTH[1]?.test(trail)) return [];
  if (COUNTS_A_THING.test(trail) && !isAlone(text, span)) return [];

  const day = Number(digits);
  const months = ['last', 'this', 'next'].indexOf(which.toLowerCase());
  if (months >= 0) {
    const first = new Date(nearestDay(today, { day: 1 }, -1) ?? today);
    first.setUTCMonth(first.getUTCMonth() + months - 1);
    const days = [dayOf(first.getUTCFullYear(), first.getUTCMonth() + 1, day) ?? []].flat();
    return [{ ...span, days }];
  }
  if (!weekdayName) return [{ ...span, days: daysMeant(text, span, { day }, today), isBare: true }];

  // With no month named, the weekday tells which month is meant.
  const weekday = WEEKDAYS.indexOf(weekdayName.toLowerCase());
  const days = daysMeant(text, span, { day, weekday }, today);
  return [{ ...span, days: days.filter((meant) => new Date(meant).getUTCDay() === weekday) }];
}

function daysAway([, count = '', unit, from = '', beyond]: RegExpExecArray): number {
  if (beyond) return /after/i.test(beyond) ? 2 : -2;
  if (!unit) return 14;
  const times = /\d/.test(count) ? Number(count) : (valueOfWords(count) ?? 1);
  return times * (/week/i.test(unit) ? 7 : 14) + (/tomorrow/i.test(from) ? 1 : 0);
}
