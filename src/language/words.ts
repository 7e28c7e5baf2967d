/** How a language's text is split into words and compared. */
export interface Words {
  /** A text's words in lower case, without punctuation, and with contractions spelt out. */
  wordsOf: (text: string) => string[];
  /** The stems of a text's words, without stop words. A text that has only stop words keeps them. */
  termsOf: (text: string) => string[];
  /** The same string for texts that differ only in case and punctuation. */
  normalize: (text: string) => string;
  isSameWording: (one: string, other: string) => boolean;
  isStopWord: (word: string) => boolean;
  stem: (word: string) => string;
}

export interface WordRules {
  /** Gets text in lower case. In English, "don't" becomes "do not". */
  expandContractions: (text: string) => string;
  /** Words that say little about what a request is for. */
  stopWords: Set<string>;
  stem: (word: string) => string;
}

/** Scripts that put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;
let segmenter: Intl.Segmenter | undefined;

export function defineWords({ expandContractions, stopWords, stem }: WordRules): Words {
  const wordsOf = (text: string): string[] =>
    splitWords(expandContractions(text.normalize('NFKC').toLowerCase()));
  const normalize = (text: string): string => wordsOf(text).join(' ') || text.trim();
  return {
    wordsOf,
    termsOf(text) {
      const words = wordsOf(text);
      const contentWords = words.filter((word) => !stopWords.has(word));
      return (contentWords.length > 0 ? contentWords : words).map(stem);
    },
    normalize,
    isSameWording: (one, other) => normalize(one) === normalize(other),
    isStopWord: (word) => stopWords.has(word),
    stem,
  };
}

function splitWords(text: string): string[] {
  return (text.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).flatMap((run) => {
    if (!UNSPACED.test(run)) return run;
    segmenter ??= new Intl.Segmenter(undefined, { granularity: 'word' });
    return Array.from(segmenter.segment(run), ({ segment }) => segment);
  });
}

/** A pack's list of single words, written with spaces between them. */
export function wordSet(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/));
}
