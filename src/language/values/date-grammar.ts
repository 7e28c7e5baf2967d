import type { Days, Direction } from './calendar.ts';
import type { Conventions } from './conventions.ts';
import type { TextRange } from './spans.ts';

export interface ClockTime extends TextRange {
  /** Each reading, in minutes after midnight. */
  minutes: number[];
  /** False for a bare "7", which is a time only if a time was asked for. */
  isSurelyTime: boolean;
}

export interface TimeGrammar {
  /** Times of day. One that may be before or after noon has both readings. */
  find: (text: string, conventions: Conventions) => ClockTime[];
  /** "For two hours" is a duration, where "in two hours" is a point in time. */
  isDuration: (written: string) => boolean;
  /** Words at the end of a time that name its day too, as in "8 tonight". */
  trailingDay: RegExp;
  /** All that may stand between a day and its time: "at" in "Friday at 8". */
  dayLink: RegExp;
  format: (hour: number, minute: number) => string;
}

/** chrono finds most dates. These add what it lacks, and settle what it guesses. */
export interface DateGrammar {
  /** Days that chrono doesn't find: "the 12th", "a week today", "Christmas". */
  find: (text: string, today: number) => Days[];
  /** Words after a space that chrono can't parse, and is not shown: "the" in "May the 3rd". */
  ignored: RegExp;
  /** Whether a span that chrono found names a day. "For a week" and the verb "sat" don't. */
  namesDay: (text: string, span: TextRange) => boolean;
  /** Names a day by its distance from today, though chrono doesn't tag it as relative. */
  isRelative: (written: string) => boolean;
  /** The readings of a weekday with no date: "next Friday". Undefined keeps chrono's reading. */
  readWeekday: (
    text: string,
    span: TextRange,
    weekday: number,
    today: number,
  ) => number[] | undefined;
  /** Whether the words before a day put it in the future, in the past, or possibly in either. */
  directionsAt: (text: string, span: TextRange) => Direction[];
  /** How many years ahead the words after a date put it: 1 for "May 3rd next year". */
  yearsAheadAt: (text: string, span: TextRange) => number | undefined;
  isWeekdayName: (written: string) => boolean;
  /** Finds the word between the two ends of a range that chrono found as one span. */
  rangeWord: RegExp;
  /** What the text between two days makes of them: "to" a range, and "or" a list. */
  linkOf: (between: string) => 'range' | 'list' | undefined;
  /** Gets a wall time within the day. */
  format: (day: number) => string;
}
