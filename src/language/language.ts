import type { JsonSchema } from '../json/json.ts';
import type { DialogueActs } from './dialogue-acts.ts';
import type { PHRASES } from './en/phrases.ts';
import type { Days, Direction } from './values/calendar.ts';
import type { Conventions } from './values/conventions.ts';
import type { TextRange } from './values/spans.ts';
import type { Words } from './words.ts';

/**
 * A language pack: all that the runtime knows about understanding and speaking one language.
 * To add one, write a folder like en/ and list it in packs.ts.
 */
export interface Language extends Words, DialogueActs {
  /** The language part of a locale, such as "en". */
  code: string;

  /** The stock phrases. Every pack has the same names and placeholders as English. */
  phrases: typeof PHRASES;
  /** What an arg accepts, as a user is told it: "a whole number from 1 to 9". */
  describeType: (schema: JsonSchema) => string | undefined;
  citePage: (source: string, page: number) => string;

  /** The zero-based choice that a whole message, such as "the second one", makes among buttons. */
  positionIn: (text: string, count: number) => number | undefined;
  /** What may separate two requests in one message. It is captured as the only group. */
  clauseBreak: RegExp;
  /** Sentences on unrelated topics. They show what cosine an embedding model gives by chance. */
  unrelatedSentences: string[];

  values: ValueGrammar;
  names: NameGrammar;
  facts: FactGrammar;
  authored: AuthoredText;
}

/** The words for typed values. Digits, marks, addresses and time zones are read in values/. */
export interface ValueGrammar {
  /** Nothing but punctuation and courtesies stands beside the span. */
  isAlone: (text: string, span: TextRange) => boolean;
  /** A stricter `isAlone`: the message is so plainly just this value that no model need read it. */
  isBare: (text: string, span: TextRange) => boolean;
  /** The words beside a value that may say what it is for: "from" in "from my savings". */
  labelsOf: (text: string, span: TextRange) => string[];
  choices: ChoiceGrammar;
  numbers: NumberGrammar;
  times: TimeGrammar;
  dates: DateGrammar;
}

export interface ChoiceGrammar {
  /** "Not savings", "anything but savings", "savings isn't right". */
  isRefused: (text: string, span: TextRange) => boolean;
  /** A short word that is seldom a choice within a sentence, even if a choice is spelt like it. */
  isFunctionWord: (word: string) => boolean;
  /** Gets a word in lower case, without accents. */
  singular: (word: string) => string;
}

export interface Amount extends TextRange {
  /** More than one when the digits are ambiguous, as in "1.200". */
  values: number[];
}

export interface NumberGrammar {
  /** Numbers in digits or in words, each with its sign, currency or unit. */
  find: (text: string, conventions: Conventions) => Amount[];
  /** Dates and distances in time, whose numbers are not amounts: "May 3rd", "in two days". */
  findDatePhrases: (text: string, conventions: Conventions) => TextRange[];
}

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

/** The words around the name of a person or a place. See names.ts. */
export interface NameGrammar {
  /** A word in an arg's name or description which shows that it holds a name: "payee". */
  isNameLabel: (word: string) => boolean;
  /** A word in a question which shows that it asks for a name: "who". */
  asksForName: (word: string) => boolean;
  isNeverName: (word: string) => boolean;
  /** An answer without the words around the name: "no, it's Ann, please" gives "Ann". */
  withoutFrame: (text: string) => string;
  /** Whether a short answer is something other than a name: "no idea", "20 for Ann". */
  isNonAnswer: (answer: string) => boolean;
  /** Captures the words at a place where a name is likely: "ann" in "send it to ann". */
  likelyName: RegExp;
  /** The start of the text after a name that replaces another, as in "Bob, not Ann". */
  contrast: RegExp;
}

/** The relations and names that a kb agent's facts and rules are written in. */
export interface Vocabulary {
  relations: string[];
  names: string[];
}

/** Reads and writes facts, each of which is a subject, a relation and an object. */
export interface FactGrammar {
  /** Gets a name in lower case. "the moon" and "moon" are the same name. */
  withoutArticle: (name: string) => string;
  /** A text's words without articles and auxiliary verbs. */
  contentWordsOf: (text: string) => string[];
  isQuestion: (sentence: string) => boolean;
  /** Negations, hedges, pronouns and the like. A sentence that has one states no plain fact. */
  isQualifier: (word: string) => boolean;
  /** The triple that a question asks about, with ?x for what is asked for. */
  parseQuestion: (question: string, known: Vocabulary) => [string, string, string] | undefined;
  /** Makes a sentence of a fact's words. */
  asSentence: (words: string) => string;
}

/** After `seconds` more of silence, say something, end the conversation, or both. */
export interface ExitStep {
  seconds: number;
  say?: string;
  ends: boolean;
}

/** Reads the prose that a bot's author writes. */
export interface AuthoredText {
  /** What an exit policy says to do and when, as far as that is plain without a model. */
  parseExitPolicy: (policy: string) => ExitStep[];
  /** Whether a sentence of the bot's asks the user for something. */
  isAsking: (sentence: string) => boolean;
  /** A stop word that still tells two descriptions apart: "to savings" and "from savings". */
  isDistinguishing: (word: string) => boolean;
}
