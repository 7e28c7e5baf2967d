import { DIGITS } from './digits.ts';
import { LETTER, plain, spanOf, type TextRange } from './spans.ts';

/** Digits, a word, or any other sign. */
export interface Token extends TextRange {
  /** In lower case, without accents. */
  key: string;
}

/** What a phrase means, and the index of the token after it. */
export interface Taken<T> {
  value: T;
  next: number;
}

/** Looks up the longest phrase that starts at a token. */
export type Phrases<T> = (tokens: Token[], at: number) => Taken<T> | undefined;

// A hyphen or an apostrophe before a word only parts it from the last one, as a space does.
const TOKEN = new RegExp(
  String.raw`${DIGITS}|${LETTER}+|(?!(?<=${LETTER}|\d)[-']${LETTER})[^ \t]`,
  'gu',
);
const SHORTEST_PART = 3;
const LONGEST_PART = 14;
const LONGEST_COMPOUND = 100;

/** A word that consists of `parts` alone is split into them: "zweihundert". */
export function tokensOf(text: string, parts = new Set<string>()): Token[] {
  return [...text.matchAll(TOKEN)].flatMap((match) => {
    const { start, end } = spanOf(match);
    const key = plain(match[0]);
    const keys = (key.length <= LONGEST_COMPOUND && split(key, parts, new Set())) || [key];
    return keys.map((part) => ({ start, end, key: part }));
  });
}

function split(word: string, parts: Set<string>, failed: Set<string>): string[] | undefined {
  if (parts.has(word)) return [word];
  if (failed.has(word)) return undefined;
  for (let end = Math.min(LONGEST_PART, word.length - SHORTEST_PART); end >= SHORTEST_PART; end--) {
    const rest = parts.has(word.slice(0, end)) && split(word.slice(end), parts, failed);
    if (rest) return [word.slice(0, end), ...rest];
  }
  failed.add(word);
  return undefined;
}

/** The keys of each of the phrases in "a|b c". */
export function keysIn(phrases: string): string[][] {
  return phrases
    .split('|')
    .map((phrase) => tokensOf(phrase.trim()).map(({ key }) => key))
    .filter((keys) => keys.length > 0);
}

/** Of two entries for one phrase, the first counts. */
export function phrasesOf<T>(entries: [keys: string[], value: T][]): Phrases<T> {
  const values = new Map(entries.toReversed().map(([keys, value]) => [keys.join(' '), value]));
  const lengths = new Map<string | undefined, number>();
  for (const [keys] of entries)
    lengths.set(keys[0], Math.max(lengths.get(keys[0]) ?? 0, keys.length));

  return (tokens, at) => {
    const longest = Math.min(lengths.get(tokens[at]?.key) ?? 0, tokens.length - at);
    for (let next = at + longest; next > at; next--) {
      const keys = tokens.slice(at, next).map(({ key }) => key);
      const value = values.get(keys.join(' '));
      if (value !== undefined) return { value, next };
    }
    return undefined;
  };
}
