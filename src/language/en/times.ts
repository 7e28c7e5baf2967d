import type { ClockTime, TimeGrammar } from '../values/date-grammar.ts';
import type { Conventions } from '../values/conventions.ts';
import { after, before, spanOf, WORD_END, WORD_START, type TextRange } from '../values/spans.ts';
import { isAlone } from './frames.ts';
import { BELOW_HUNDRED, valueOfWords } from './numbers.ts';

type Groups = Partial<Record<string, string>>;

// In minutes.
const HALF_DAY = 720;
const DAY = 1440;
const COUNT = String.raw`(?:\d{1,2}|${BELOW_HUNDRED})`;
const PERIOD = '(?:morning|afternoon|evening|night|tonight)';

const CLOCK = new RegExp(
  String.raw`${WORD_START}(?<![\p{Sc}/]|\d[.,:])` +
    `(?:(?<!good )(?<lead>${PERIOD}) (?=${COUNT}))?` +
    `(?:(?:(?:a )?(?<distance>half|quarter|${COUNT})(?: min(?:ute)?s?)? (?<way>past|after|to|before) )|(?<half>half ))?` +
    `(?:(?<named>(?:12 )?(?:noon|midday|midnight))|(?<hour>${COUNT})` +
    String.raw`(?:(?<mark>[:.h ]|-(?=[a-z]))(?<minute>[0-5]\d|(?:oh |o )?${BELOW_HUNDRED})(?::[0-5]\d)?)?)` +
    String.raw`(?<clock> ?o['"]? ?clock)?(?: ?(?<meridiem>[ap])(?:\.m\.|\.? ?m))?` +
    String.raw`(?: (?:in the |at |this )?(?<period>${PERIOD}))?${WORD_END}(?![.,:/]\d)`,
  'giu',
);
const TIME_PREPOSITION =
  /(?:\b(?:at|around|by|until|till|before|after|(?:earlier|later) than)|@) ?$/i;
const ENDS_PHRASE =
  /^(?:\s*(?:$|[,.!?;)¦])| (?:on|or|and|to|for|in|if|with|please|sharp|today|tomorrow|next|this|instead|then|\w+day)\b)/i;
const NEARBY_PERIOD = new RegExp(String.raw`(?<!good )\b${PERIOD}\b`, 'i');

export const times: TimeGrammar = {
  find: findClockTimes,
  isDuration: (written) => /^for\b/i.test(written),
  trailingDay: / (?:tonight|this \w+)$/i,
  dayLink: /^[\s,]*(?:(?:at|on|@|around|by|um|am|à|a las|às|om)\s*)?$/i,
  format: (hour, minute) =>
    `${hour % 12 || 12}:${String(minute).padStart(2, '0')} ${hour < 12 ? 'am' : 'pm'}`,
};

function findClockTimes(text: string, { language }: Conventions): ClockTime[] {
  return [...text.matchAll(CLOCK)].flatMap((match) => {
    const groups: Groups = { ...match.groups, period: match.groups?.period ?? match.groups?.lead };
    const span = spanOf(match);
    const { named, mark, clock, meridiem, period, way, distance = '' } = groups;
    // "1 night" is a duration, and "am" is a German word.
    if (/^\w+ night$/i.test(match[0]) || (language === 'de' && meridiem)) return [];

    const isMarked =
      [named, clock, meridiem, period].some(Boolean) ||
      /[:h]/i.test(mark ?? '') ||
      /half|quarter/i.test(distance) ||
      way?.toLowerCase() === 'past';
    const hasPreposition =
      TIME_PREPOSITION.test(before(text, span)) && ENDS_PHRASE.test(after(text, span));
    if (!isMarked && !hasPreposition && !isAlone(text, span)) return [];

    const [nearby] = NEARBY_PERIOD.exec(before(text, span) + after(text, span)) ?? [];
    const read = (part: Groups): number[] => minutesOf(part, period ?? nearby, language);
    const isSurelyTime = isMarked || (hasPreposition && /(?:at|@) ?$/i.test(before(text, span)));
    if (!isRange(text, span, groups)) {
      const minutes = read(groups);
      return minutes.length === 0 ? [] : { ...span, minutes, isSurelyTime };
    }
    const first = { start: span.start, end: span.start + distance.length };
    return [
      { ...first, minutes: read({ hour: distance }), isSurelyTime },
      {
        start: first.end + ' to '.length,
        end: span.end,
        minutes: read({ ...groups, distance: undefined }),
        isSurelyTime,
      },
    ].filter(({ minutes }) => minutes.length > 0);
  });
}

/** "From 5 to 7" and "2 to 4pm" are two times, where "10 to 4" is one. */
function isRange(text: string, span: TextRange, { distance = '', way, minute }: Groups): boolean {
  if (way?.toLowerCase() !== 'to' || !(countOf(distance) <= 23)) return false;
  if (/^\S+ min/i.test(text.slice(span.start, span.end))) return false;
  return Boolean(minute) || countOf(distance) % 5 !== 0 || /from $/i.test(before(text, span));
}

function minutesOf(groups: Groups, period: string | undefined, language: string): number[] {
  const { named, hour: written = '', minute = '0', meridiem } = groups;
  const hour = named ? (/midnight/i.test(named) ? 0 : 12) : countOf(written);
  const past = countOf(minute.replace(/^oh? /i, ''));
  const offset = offsetOf(groups);
  if (!(hour <= 24 && past < 60 && Math.abs(offset) < 60)) return [];

  const early = (hour % 12) * 60;
  const is24Hour =
    hour > 12 ||
    (hour === 12 && minute !== '0') ||
    written.startsWith('0') ||
    (language !== 'en' && /^\d\d$/.test(written) && minute !== '0');
  let hours = [early, early + HALF_DAY];
  if (named || hour > 12) hours = [hour * 60];
  else if (meridiem) hours = [meridiem.toLowerCase() === 'a' ? early : early + HALF_DAY];
  else if (period && (groups.period || !is24Hour)) hours = [inPeriod(early, period.toLowerCase())];
  else if (is24Hour) hours = [hour * 60];
  return hours.map((start) => (start + past + offset + DAY) % DAY);
}

function inPeriod(early: number, period: string): number {
  const isEarly = period === 'morning' || (period.endsWith('night') && early < 6 * 60);
  return isEarly ? early : early + HALF_DAY;
}

/** The minutes that "quarter to" or "ten past" adds to the hour. */
function offsetOf({ distance, way = '', half }: Groups): number {
  if (half) return 30;
  if (!distance) return 0;
  const size = /half/i.test(distance) ? 30 : /quarter/i.test(distance) ? 15 : countOf(distance);
  return /to|before/i.test(way) ? -size : size;
}

function countOf(written: string): number {
  return /^\d+$/.test(written) ? Number(written) : (valueOfWords(written) ?? NaN);
}
