// Finds the words that speak of a day, and gathers those that stand together into one phrase.
// Words that can't be read are gathered too, so that the rest is not read without them.
import { FORMS } from './day-forms.ts';
import type { DayParts } from './day-readings.ts';
import type { Sentence } from './sentence.ts';
import type { TokenRange } from './term-patterns.ts';

export interface DayPhrase extends TokenRange {
  parts: DayParts;
}

function pieceAt(sentence: Sentence, from: number): DayPhrase | undefined {
  if (!sentence.hasMeaning(from)) return undefined;
  let best: DayPhrase | undefined;
  for (const [pattern, read] of FORMS) {
    for (const match of sentence.matches(pattern, from)) {
      if (match.to <= (best?.to ?? from)) break;
      const parts = sentence.isWhole(match) ? read(match.slots, sentence, match) : undefined;
      if (parts) best = { from, to: match.to, parts: withoutGaps(parts) };
    }
  }
  return best;
}

function withoutGaps(parts: DayParts): DayParts {
  return Object.fromEntries(Object.entries(parts).filter(([, value]) => value !== undefined));
}

/** Whether a phrase is only a stretch of days: "next week", "in May". */
export function isPeriod(parts: DayParts): boolean {
  return Object.keys(parts).every((key) =>
    /^(?:year|month|inAnyMonth|(?:week|month|year)sAhead)$/.test(key),
  );
}

/** The two as one phrase, if they stand together and neither repeats the other. */
function joined(sentence: Sentence, one: DayPhrase, other: DayPhrase): DayParts | undefined {
  const { role, ...first } = one.parts;
  const second = other.parts;
  const joins = (pattern: string): boolean => sentence.joins(one, pattern, other);
  const both = { ...first, ...second };
  if (role === 'number' || role === 'length' || second.role === 'number') return undefined;
  if (second.role === 'length') return undefined;
  if (second.role === 'suffix')
    return joins('') && !first.offset ? { ...first, offset: second.offset } : undefined;
  if (first.isUnexplained ?? second.isUnexplained)
    return joins('of|on|in? the?') ? both : undefined;
  if (role === 'prefix') return joins('of|on? the?') && !second.offset ? both : undefined;
  if (first.offset && Object.keys(first).length === 1) return undefined;
  if (second.offset ?? Object.keys(second).some((key) => key in first)) return undefined;
  if (joins(', the?') && sentence.isRuledOut(one)) return undefined;
  const hasPeriod = isPeriod(first) || isPeriod(second);
  if (hasPeriod && joins('dayPart? at? time? dayPart? ,|-? of|on|in? the? [months of]'))
    return both;
  // "Friday 3 May", "tomorrow (Friday)", "morgen in einer Woche".
  const addsUp = [first, second].some(({ weekday }) => weekday !== undefined) || second.fromToday;
  return addsUp && joins('.? ,|(|-? on? the?') ? both : undefined;
}

export function findDayPhrases(sentence: Sentence): DayPhrase[] {
  const phrases: DayPhrase[] = [];
  for (let from = 0; from < sentence.length;) {
    const piece = pieceAt(sentence, from);
    // The "mañana" of "por la mañana" is not tomorrow.
    const part = sentence.matches('dayPart', from)[0];
    if (!piece || (part && part.to > piece.to)) {
      from = part?.to ?? from + 1;
      continue;
    }
    const last = phrases.at(-1);
    const parts = last && joined(sentence, last, piece);
    if (last && parts) phrases[phrases.length - 1] = { from: last.from, to: piece.to, parts };
    else phrases.push(piece);
    from = piece.to;
  }
  return phrases;
}
