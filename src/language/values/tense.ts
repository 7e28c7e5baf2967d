import { dayOf, nearestDay, type PartialDay } from './calendar.ts';
import { after, before, type Span } from './spans.ts';

export interface Days extends Span {
  /** Each reading, as the wall time at which the day starts. */
  days: number[];
  /** Only the day of the month was given, as in "the 12th". */
  isBare?: true;
}

export const PAST =
  /last|past|letzte|vorige|vergangen|derni|pasad|passad|scors|afgelopen|прошл|前の/i;
export const NEXT = /next|nächst|prochain|próxim|prossim|volgende|следующ|次の/i;

const LOOKS_BACK = /\b(?:since|last|past|previous|back on|born(?: on)?) (?:the )?$/i;
const PAST_TENSE =
  /\b(?:(?:was|were)(?! \w+ing)|did|paid|sent|bought|lost|charged|stayed|arrived|happened)\b[^.,;!?]*$/i;

/** Whether a day lies ahead, behind, or, after a verb in the past tense, possibly either. */
export function waysAt(text: string, span: Span): (1 | -1)[] {
  const lead = before(text, span);
  if (LOOKS_BACK.test(lead)) return [-1];
  return PAST_TENSE.test(lead) ? [-1, 1] : [1];
}

/** The readings of a date that has no year. */
export function daysMeant(text: string, span: Span, wanted: PartialDay, today: number): number[] {
  const { month, day } = wanted;
  const [, which] = /^,? (?:of )?(last|this|next) year/i.exec(after(text, span)) ?? [];
  if (which && month && day) {
    const years = ['last', 'this', 'next'].indexOf(which.toLowerCase()) - 1;
    return [dayOf(new Date(today).getUTCFullYear() + years, month, day) ?? []].flat();
  }
  // When the weekday doesn't fit the coming date, either may be the slip.
  const days = waysAt(text, span).flatMap((way) =>
    [{ month, day }, wanted].flatMap((fit) => nearestDay(today, fit, way) ?? []),
  );
  return [...new Set(days)];
}
