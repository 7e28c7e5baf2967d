import type { DateGrammar, TimeGrammar } from './date-grammar.ts';
import type { Lexicon } from './lexicon.ts';
import type { TextRange } from './spans.ts';

/** The words for typed values. Digits, marks, addresses and time zones are read in values/. */
export interface ValueGrammar {
  /** Nothing but punctuation and courtesies stands beside the span. */
  isAlone: (text: string, span: TextRange) => boolean;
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
  /** Words that stand around a choice and say nothing about which it is. Without accents. */
  fillers: Set<string>;
  /** Words that reverse or limit the next or last one, so "smoking" is not "non-smoking". */
  qualifiers: Set<string>;
  /** Words that may set a choice against the one that is wanted: "keep", "else", "after". */
  contrasts: Set<string>;
  praise: Set<string>;
  /** What ends a list and is no item of it: "that's all". It is a list of none, if it stands alone. */
  listEnd: RegExp;
  /** The start of an item that takes something out of the list: "but not". */
  exception: RegExp;
  /** The words before the first item that say what is done with all of them: "I'm inviting". */
  listLead: RegExp;
  /** The words that join the items of a list. */
  and: string[];
  or: string[];
  /** Words that pick every choice, and those that do so when there are two. */
  all: string[];
  both: string[];
}

export interface NumberGrammar {
  /** The language of the pack. */
  code: string;
  /** The pack's words, with what Intl knows of a locale's language. */
  lexiconFor: (language: string) => Lexicon;
  /** The value of a text that is one number in words, and nothing else. */
  valueOfWords: (written: string) => number | undefined;
}
