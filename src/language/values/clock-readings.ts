// What the slots of a time's pattern come to, in milliseconds.
import { DAY, HOUR, MINUTE } from './calendar.ts';
import type { Sentence } from './sentence.ts';
import type { Match, Slots, Term } from './term-patterns.ts';

/** A time that may be before or after noon has both readings. */
export function timesOf(
  sentence: Sentence,
  slots: Slots,
  part = slots.dayPart ?? slots.lead,
): number[] {
  const { distance, past, fraction, hour, plus, minute, hourMark, meridiem } = slots;
  if (!hour) return [];
  const written = sentence.written(hour);
  const isInDigits = hour.kind === 'digitTime' || hour.kind === 'compactTime';
  const [hours = 0, minutes = 0, seconds = 0] = isInDigits
    ? written.split(/[:.h]|(?<=^\d\d?)(?=\d\d$)/i).map(Number)
    : [hour.value];
  const before = (distance?.value ?? 0) * (past?.value ?? 0);
  const after = (minute?.value ?? 0) * (plus?.value ?? 1);
  if (hours > 24 || Math.abs(before) >= 60 || Math.abs(after) >= 60) return [];

  const rest = (minutes + before + after + (fraction?.value ?? 0)) * MINUTE + seconds * 1000;
  const timeAt = (whole: number): number => (whole * HOUR + rest + DAY) % DAY;
  if (hours > 12 && hours < 24 && meridiem?.value === 0) return [];
  if (hour.kind === 'noon' || hours > 12) return [timeAt(hours)];
  if (meridiem) return [timeAt((hours % 12) + meridiem.value)];

  const hasMinutes = isInDigits || (minute !== undefined && !plus);
  const date = sentence.before(hour, 'digitDate');
  const isPadded =
    written.startsWith('0') ||
    (isInDigits && date !== undefined && /^\d{4}/.test(sentence.written(date)));
  const both = [timeAt(hours % 12), timeAt((hours % 12) + 12)];
  if (part && (!isPadded || part === (slots.dayPart ?? slots.lead))) {
    const gapOf = (time: number): number => Math.abs(((time / HOUR - part.value + 36) % 24) - 12);
    return both.filter((time) => gapOf(time) <= 6);
  }
  const is24Hour =
    isPadded ||
    (hours === 12 && hasMinutes) ||
    (sentence.grammar.times.hours === 24 && hours >= 10 && (hasMinutes || hourMark !== undefined));
  return is24Hour ? [timeAt(hours)] : both;
}

/** The other ways to take the words of a time. */
export function otherParses(sentence: Sentence, match: Match): Slots[] {
  const { distance, past, unit, hour, hourMark, minute } = match.slots;
  // "5 to 6pm" may be a range.
  if (distance && past && !unit && sentence.is(past, 'to')) {
    const mayBeHour = distance.value < (hour?.value ?? 0) && /^\d/.test(sentence.written(distance));
    return mayBeHour ? [{ ...match.slots, hour: distance, distance: undefined }] : [];
  }
  // The 12 of "18 Uhr 12 Gäste" may be minutes.
  const more = minute ? undefined : sentence.after(match, 'plus? minute:number')?.slots;
  const mayBeMinutes =
    (more?.minute?.value ?? 0) >= 10 && (more?.plus ?? hourMark?.to === match.to);
  return mayBeMinutes ? [{ ...match.slots, ...more }] : [];
}

/** A distance such as "in an hour and a half", with its sign. */
export function lengthOf(sentence: Sentence, slots: Slots): number {
  const { sign, digitTime, count, more, unit, rest, restUnit } = slots;
  const way = sign?.value ?? 0;
  if (digitTime) return way * (timesOf(sentence, { hour: digitTime })[0] ?? 0);
  const size = unit?.value ?? 0;
  const amountOf = (term: Term | undefined): number =>
    term?.kind === 'one' ? 1 : (term?.value ?? 0) / (term?.kind === 'quarter' ? 60 : 1);
  const restSize = restUnit?.value ?? (rest?.kind === 'quarter' ? size : 1);
  const minutes = (amountOf(count) + amountOf(more)) * size + amountOf(rest) * restSize;
  return way * Math.round(minutes) * MINUTE;
}
