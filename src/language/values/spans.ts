import type { Json } from '../../json/json.ts';

export interface Span {
  start: number;
  end: number;
}

/** A value in a text. Its span includes any currency or unit that belongs to it. */
export interface Found extends Span {
  /** More than one when the words are ambiguous. Reading a title again gives just its value. */
  readings: { value: Json; title: string }[];
}

/** The zeros of the Arabic, Persian, Devanagari, Bengali and Thai digits. */
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50];

/** Plain digits, spaces and signs in place of their variants, each at the index that it had. */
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

export function spanOf(match: RegExpExecArray): Span {
  return { start: match.index, end: match.index + match[0].length };
}

export function inOrder<T extends Span>(spans: T[]): T[] {
  return spans.toSorted((one, other) => one.start - other.start || other.end - one.end);
}

/** Hides what has been read already, and keeps the rest where it was. */
export function masked(text: string, spans: Span[]): string {
  let result = '';
  for (const { start, end } of inOrder(spans)) {
    if (end > result.length) result = (result + text.slice(result.length, start)).padEnd(end, '¦');
  }
  return result + text.slice(result.length);
}

const NEARBY = 48;

/** The few words before a span: looking no further keeps every finder linear. */
export function before(text: string, { start }: Span): string {
  return text.slice(Math.max(0, start - NEARBY), start);
}

export function after(text: string, { end }: Span): string {
  return text.slice(end, end + NEARBY);
}

/** Nothing but punctuation and a courtesy stands beside the span. */
export function isAlone(text: string, { start, end }: Span): boolean {
  if (text.length - (end - start) > NEARBY) return false;
  return /^(?:[\s,.!?。]|please|thanks|thank you)*$/i.test(text.slice(0, start) + text.slice(end));
}

/** Letters of the scripts that put spaces between words, and so may not touch a value. */
export const LETTER = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}\p{M}]`;
export const WORD_START = String.raw`(?<!${LETTER}|[\d_])`;
export const WORD_END = String.raw`(?!${LETTER}|[\d_])`;

/** A regular expression's group of the literal texts, the longest first. */
export function oneOf(texts: string[]): string {
  const longestFirst = texts.toSorted((one, other) => other.length - one.length);
  return `(?:${longestFirst.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|')})`;
}
