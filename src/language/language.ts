import type { ConsentGrammar } from './consent.ts';
import type { DialogueActs } from './dialogue-acts.ts';
import type { PHRASES } from './en/phrases.ts';
import type { Frames } from './frames.ts';
import type { RequestGrammar } from './requests.ts';
import type { TypeWords } from './type-description.ts';
import type { ValueGrammar } from './values/grammar.ts';
import type { PositionReader } from './values/positions.ts';
import type { Words } from './words.ts';

/**
 * A language pack: all that the runtime knows about understanding and speaking one language.
 * To add one, write a folder like en/ and list it in packs.ts.
 */
export interface Language extends Words, DialogueActs, ConsentGrammar {
  /** The language part of a locale, such as "en". */
  code: string;

  /** The stock phrases. Every pack has the same names and placeholders as English. */
  phrases: typeof PHRASES;
  typeWords: TypeWords;
  /** Then an author's description keeps its first capital within a sentence. */
  capitalisesNouns?: boolean;
  citePage: (source: string, page: number) => string;

  /** The zero-based choice that a whole message, such as "the second one", makes among buttons. */
  positionIn: PositionReader;
  /** What may separate two requests in one message. It is captured as the only group. */
  clauseBreak: RegExp;
  /** Sentences on unrelated topics. They show what cosine an embedding model gives by chance. */
  unrelatedSentences: string[];

  frames: Frames;
  requests: RequestGrammar;
  values: ValueGrammar;
  facts: FactGrammar;
  authored: AuthoredText;
}

/** The relations and names that a kb agent's facts and rules are written in. */
export interface FactVocabulary {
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
  parseQuestion: (question: string, known: FactVocabulary) => [string, string, string] | undefined;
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
