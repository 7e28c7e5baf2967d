import type { Json } from '../../json/json.ts';

export interface TextRange {
  start: number;
  end: number;
}

/** A value in a text. Its span includes any currency or unit that belongs to it. */
export interface Found extends TextRange {
  /** More than one when the words are ambiguous. Reading a title again gives just its value. */
  readings: { value: Json; title: string }[];
  /** Weak evidence, such as a partial or misspelt choice. It only answers or corrects an arg. */
  isLoose?: true;
}

/** The zeros of the Arabic, Persian, Devanagari, Bengali and Thai digits. */
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50];

/** Replaces variants of digits, spaces and signs with their ASCII forms. No index changes. */
export function folded(text: string): string {
  return text
    .replace(/[！-～]/g, (wide) => wide.normalize('NFKC'))
    .replace(/[\u00a0\u2009\u202f\u3000]/g, ' ')
    .replaceAll('−', '-')
    .replaceAll('’', "'")
    .replace(/[٠-٩۰-۹०-९০-৯๐-๙]/g, (digit) => {
      const code = digit.charCodeAt(0);
      return String(code - (ZEROS.findLast((zero) => zero <= code) ?? code));
    });
}

/** A word in lower case, without accents. */
export function plain(word: string): string {
  return word
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .replaceAll('ß', 'ss');
}

export function overlaps(one: TextRange, other: TextRange): boolean {
  return one.start < other.end && other.start < one.end;
}

export function covers(outer: TextRange, inner: TextRange): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function spanOf(match: RegExpExecArray): TextRange {
  return { start: match.index, end: match.index + match[0].length };
}

/** The span of the whole text, without the white space at its ends. */
export function wholeOf(text: string): TextRange {
  return { start: text.length - text.trimStart().length, end: text.trimEnd().length };
}

export function inOrder<T extends TextRange>(spans: T[]): T[] {
  return spans.toSorted((one, other) => one.start - other.start || other.end - one.end);
}

/** Overwrites the spans with "¦", so that they are not read again. No index changes. */
export function masked(text: string, spans: TextRange[]): string {
  let result = '';
  for (const { start, end } of inOrder(spans)) {
    if (end > result.length) result = (result + text.slice(result.length, start)).padEnd(end, '¦');
  }
  return result + text.slice(result.length);
}

/** How many characters on each side of a value are read for context. */
export const NEARBY = 48;

/** The few words before a span. Reading no further keeps the time of every finder linear. */
export function before(text: string, { start }: TextRange): string {
  return text.slice(Math.max(0, start - NEARBY), start);
}

export function after(text: string, { end }: TextRange): string {
  return text.slice(end, end + NEARBY);
}

/** The text without the span. */
export function outside(text: string, { start, end }: TextRange): string {
  return text.slice(0, start) + text.slice(end);
}

/** Letters of the scripts that put spaces between words. Digits that touch one are not a value. */
export const LETTER = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}\p{M}]`;
/** A hyphen where it can be a minus. Those of "3-4" and "A-12" are none. */
export const MINUS = String.raw`(?<=^|[^\d\s] |\p{Sc})-`;
export const WORD_START = String.raw`(?<!${LETTER}|[\d_])`;
export const WORD_END = String.raw`(?!${LETTER}|[\d_])`;

/** A regular expression that matches any of these texts, and tries the longest first. */
export function oneOf(texts: string[]): string {
  const longestFirst = texts.toSorted((one, other) => other.length - one.length);
  return `(?:${longestFirst.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|')})`;
}
