import { dayOf } from './calendar.ts';
import type { Conventions } from './conventions.ts';
import { isAlone, spanOf, WORD_END, WORD_START } from './spans.ts';
import { daysMeant, type Days } from './tense.ts';

const DATE = new RegExp(
  String.raw`${WORD_START}(?<![\p{Sc}/]|\w[-.,:])` +
    String.raw`(\d{4}|\d\d?)([-/.])(\d\d?)(?:\2(\d{4}|\d\d?)|(\.))?${WORD_END}(?![-/.,:]\d)`,
  'gu',
);

/** Dates such as "2024-04-03" and "03/04". One that can't exist has no readings. */
export function findDigitDates(text: string, conventions: Conventions, today: number): Days[] {
  return [...text.matchAll(DATE)].flatMap((match) => {
    const [, first = '', mark, second, third, closingDot] = match;
    const span = spanOf(match);
    const [one, two] = [Number(first), Number(second)];
    const isDotted = mark === '.' && closingDot !== undefined && conventions.language !== 'en';
    if (closingDot && !isDotted) span.end--;
    if (first.length === 4) return { ...span, days: [dayOf(one, two, Number(third)) ?? []].flat() };
    // In a sentence, "3.4" is a number and "3-4" a range.
    if (!third && mark !== '/' && !isDotted && !isAlone(text, span)) return [];

    const read = (order: Conventions['orders'][number]): number[] => {
      const [day, month] = order === 'day first' ? [one, two] : [two, one];
      if (!third) return daysMeant(text, span, { month, day }, today);
      return [dayOf(yearOf(third, today), month, day) ?? []].flat();
    };
    const usual = conventions.orders.flatMap(read);
    const days = usual.length > 0 ? usual : [...read('day first'), ...read('month first')];
    return { ...span, days: [...new Set(days)].sort((a, b) => a - b) };
  });
}

/** Two digits name a year up to 20 ahead, or else one in the past. */
function yearOf(digits: string, today: number): number {
  if (digits.length !== 2) return Number(digits);
  const latest = new Date(today).getUTCFullYear() + 20;
  return latest - ((latest - Number(digits)) % 100);
}
