import { folded, MINUS, oneOf, plain } from './spans.ts';

/** The words of a message that picks a button by its place. They are written without accents. */
export interface PositionWords {
  /** For each place from the first, its spellings, with "|" between them. */
  cardinals: string[];
  ordinals: string[];
  /** The same, counting back from the last. */
  fromEnd: string[];
  /** The first and the second, of two alone. */
  ofTwo: string[];
  /** What may follow the digits of an ordinal: "nd". */
  suffixes: string[];
  /** Nouns which show that a place is meant: "option". */
  nouns: string[];
  /** Other words that may come before and after. */
  before: string[];
  after: string[];
  /** A message that only looks like a position: "the one", "one second". */
  idiom?: RegExp;
}

/** The zero-based button that a whole message, such as "the second one", picks. */
export type PositionReader = (text: string, titles: string[]) => number | undefined;

const MAX_LENGTH = 80;
/** A number, with any currency before it. The digits in "#12" and "A-12" are a code. */
const NUMBER = /(\p{Sc} ?)?(?<![\p{L}\d#]|\p{L}-|\d[.,])(\d+(?:[.,]\d+)*)/gu;
const ENDS_IN_MINUS = new RegExp(`${MINUS}$`, 'u');

/** The first of the languages that reads the message decides. */
export function positionReader(...languages: PositionWords[]): PositionReader {
  const readers = languages.map(readerOf);
  return (text, titles) => {
    if (text.length > MAX_LENGTH) return undefined;
    const simple = (each: string): string => plain(folded(each)).trim();
    return readers
      .map((read) => read(simple(text), titles.map(simple)))
      .find((index) => index !== undefined && index >= 0 && index < titles.length);
  };
}

function readerOf(words: PositionWords): (text: string, titles: string[]) => number | undefined {
  const { cardinals, ordinals, fromEnd, ofTwo, suffixes, nouns, before, after, idiom } = words;
  const spellings = [...cardinals, ...ordinals, ...fromEnd, ...ofTwo].flatMap((it) =>
    it.split('|'),
  );
  const around = (others: string[]): string =>
    String.raw`(?:[\s#(),.!¡。]|${oneOf([...others, ...nouns])}(?:(?<=')|(?![a-z])))*`;
  const message = new RegExp(
    String.raw`^(${around(before)}?)(\d+${oneOf(suffixes)}?|${oneOf(spellings)})(?![a-z\d])(${around(after)})$`,
  );
  const noun = new RegExp(String.raw`#|\b${oneOf(nouns)}(?![a-z])`);
  const placeIn = (list: string[], word: string): number =>
    list.findIndex((each) => each.split('|').includes(word));

  return (text, titles) => {
    const [, lead = '', word, rest = ''] = message.exec(text.replaceAll('-', ' ')) ?? [];
    if (word === undefined || idiom?.test(text) || /(?:^|\s)[-.]\d/.test(text)) return undefined;
    const isPlace = noun.test(`${lead} ${rest}`);
    const only = (test: (title: string) => boolean): number | undefined =>
      titles.filter(test).length === 1 ? titles.findIndex(test) : undefined;
    const hasWord = (title: string): boolean => title.split(/[^a-z\d]+/).includes(word);

    const count = /^\d+$/.test(word) ? Number(word) : placeIn(cardinals, word) + 1;
    if (count > 0) {
      const inDigits = (title: string): string => String(placeIn(cardinals, title) + 1 || title);
      const holds = (title: string): boolean => numbersIn(inDigits(title)).includes(count);
      const isOthers = titles.some((title, at) => at !== count - 1 && holds(title));
      // A cardinal is a place only where it can't be a value.
      if (isPlace || !areValues(titles.map(inDigits))) return isOthers ? undefined : count - 1;
      // In "2 lamps, $40", the 2 would be a guess.
      return titles.some((title) => numbersIn(title).length > 1) ? undefined : only(holds);
    }

    // Among "Economy" and "First class", "first" is a title.
    if (!isPlace && titles.some(hasWord)) return only(hasWord);
    if (/^\d/.test(word)) return Number.parseInt(word, 10) - 1;
    if (placeIn(fromEnd, word) >= 0) return titles.length - 1 - placeIn(fromEnd, word);
    return Math.max(placeIn(ordinals, word), titles.length === 2 ? placeIn(ofTwo, word) : -1);
  };
}

function numbersIn(title: string): number[] {
  return [...title.matchAll(NUMBER)].map(({ 2: digits, index }) =>
    ENDS_IN_MINUS.test(title.slice(0, index)) ? -Number(digits) : Number(digits),
  );
}

/**
 * Whether the buttons offer numbers: "2 people", "Table for 2", "Send $20". The prices and long
 * numbers in summaries such as "Order 1042: a lamp, $40" only describe them.
 */
function areValues(titles: string[]): boolean {
  const counting = titles.filter((title) =>
    [...title.matchAll(NUMBER)].some(([, currency, digits]) => !currency && Number(digits) < 100),
  );
  const priced = titles.filter((title) => /\p{Sc}/u.test(title));
  const shapes = new Set(priced.map((title) => title.replace(NUMBER, '')));
  return (
    counting.length > 1 ||
    shapes.size < priced.length ||
    titles.some((title) => /^[^\p{L}\d#]*\d/u.test(title))
  );
}
