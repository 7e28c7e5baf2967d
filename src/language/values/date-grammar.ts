// A pack's words for dates and times. The forms that they make are the same in every language:
// see day-forms.ts and clock.ts.
import type { TextRange } from './spans.ts';

/** Words and phrases, with commas between them. Case, accents and hyphens make no difference. */
export type Words = string;

/** Words by the number that they stand for. A list counts from 1. */
export type NumberedWords = Words[] | Record<number, Words>;

interface DateWords {
  /** From Monday. */
  weekday: NumberedWords;
  month: NumberedWords;
  /** Those of the above that are ordinary words too: "sat", "may". */
  homonym: Words;
  ordinal: NumberedWords;
  /** Joined to digits: "th". */
  ordinalSuffix: Words;
  /** Follows the number of a day: the dot of the German "3. Mai". */
  dayMark?: Words;
  /** By days from today. */
  namedDay: NumberedWords;
  /** By days from another day: "the next day". */
  nextDay: NumberedWords;
  /** By month and day: 1225. */
  holiday: NumberedWords;
  /** Before a weekday or a unit: -1 for "last", 0 for "this", 1 for "next". */
  shift: NumberedWords;
  /** The same, after it. */
  shiftAfter: NumberedWords;
  coming: Words;
  /** Like "next", but counts from another day. */
  following: Words;

  /** The singular, which needs no count in "the day after". */
  oneDay: Words;
  /** Units of whole days, and of whole months, by their length. */
  days: NumberedWords;
  months: NumberedWords;
  nights: Words;
  /** "A", as a count. */
  one: Words;
  /** Before a distance from now, by its sign: "in", "il y a". */
  hence: NumberedWords;
  /** After it: "ago", "from now". */
  ago: NumberedWords;
  /** After a distance from another day: "later". */
  later: NumberedWords;
  /** Between a distance and the day that it counts from: "after", "before". */
  direction: NumberedWords;
  /** Between a day and a distance from it: "plus". */
  added: NumberedWords;
  /** The last day, in "the end of May". */
  end?: Words;
  /** Stands for the day last spoken of, in "a week after that". */
  that: Words;

  /** Articles, with any preposition that is fused to them. */
  the: Words;
  /** Those after which a plain number is a day: "el 3". */
  dayLead: Words;
  of: Words;
  on: Words;
  in: Words;
  /** Starts a length of time: "for 3 nights". */
  for: Words;
  from: Words;
  /** Those that make "a week from Monday" a later day, and not a week that starts on Monday. */
  countedFrom?: Words;
  to: Words;
  and: Words;
  or: Words;
  /** Starts a new clause: "if", "but". */
  conjunction: Words;
  courtesy: Words;
  /** More words that can't be what a number counts: pronouns, common verbs, prepositions. */
  functionWord: Words;
  /** What ordinals often count: "floor". */
  thing: Words;
  /** Times of day that are not on the clock, as in "Friday after lunch". */
  routine: Words;

  /** Changes a day beside it in a way that is not read: "every", "Easter". */
  vague: Words;
  /** Makes a distance inexact: "more than", "a few". */
  roughly: Words;
  /** Makes a bound of "after" or "before" and what follows: "any time", "shortly". */
  loosely: Words;
  /** Makes one of the day or time before it: "or later". */
  orBeyond: Words;
  /** Rules out the day or time that comes next: "not", "except". */
  not: Words;
  /** Does so from a few words away: "I can't come on Monday". */
  cannot: Words;
  /** Negates a verb. Near a day or time, on either side, it rules that out: "Monday won't do". */
  negator: Words;
  /** Rules out the one before: "doesn't work". */
  isOut: Words;
  /** Puts the next day in the past. */
  since: Words;
  /** May put the days in the rest of its clause in the past. */
  pastTense: Words;
  /** Phrases whose words mean nothing here: "good morning", "why not". */
  idiom: Words;
}

interface TimeWords {
  now: Words;
  /** By the hour. Midnight is 24. */
  noon: NumberedWords;
  /** 0 for "am" and 12 for "pm". */
  meridiem: NumberedWords;
  /** The same, when joined to digits: the "p" of "9p". */
  shortMeridiem?: NumberedWords;
  /** "O'clock", "Uhr". */
  hourMark: Words;
  /** Parts of the day, by the hour at their middle. */
  dayPart: NumberedWords;
  /** By their minutes: "quarter", "half". */
  quarter: NumberedWords;
  /** Before an hour, by the minutes that it adds: the British "half six", the German "halb acht". */
  fraction?: NumberedWords;
  /** Between minutes and their hour, by its sign: "past", "to". */
  past?: NumberedWords;
  /** Between an hour and its minutes, by its sign: "y", "moins". */
  plus?: NumberedWords;
  /** Units shorter than a day, by their minutes. */
  minutes: NumberedWords;
  /** A number after this is surely a time. */
  at: Words;
  /** Those that are seldom anything else, whatever follows the number: "a las". */
  onlyAt?: Words;
  /** A number after this may be one: "by", "until". */
  around: Words;
  between: Words;
  /** Names of zones whose offset is not read. */
  zone: Words;
  /** Makes a zone of the place before it: "London time". */
  zoneMark?: Words;
  /** Words before that which are no place: "local". */
  noZone?: Words;
}

/** The part of a pack that dates and times are read with. */
export interface CalendarGrammar {
  dates: DateGrammar;
  times: TimeGrammar;
  numbers: { valueOfWords: (written: string) => number | undefined };
  isAlone: (text: string, span: TextRange) => boolean;
}

export interface DateGrammar {
  words: DateWords;
  /** The locale in which a reading's title is written. */
  titleLocale: string;
  /** Reads a message in which this grammar finds no day and no time. */
  fallback?: CalendarGrammar;
}

export interface TimeGrammar {
  words: TimeWords;
  /** On the 24-hour clock, "10:30" is in the morning. */
  hours: 12 | 24;
  /** Words of this language that the fallback would take for a time: the German "am". */
  falseFriends?: RegExp;
}
