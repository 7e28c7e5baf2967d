import type { Span } from './diagnostic.ts';

/** Gives the span between two offsets. Its columns count UTF-16 units, as editors' protocols do. */
export type Locator = (start: number, end: number) => Span;

/** Text with the source position of each of its parts. */
export interface Located {
  text: string;
  spanOf: Locator;
}

export function locatorOf(file: string, text: string): Locator {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const place = (offset: number): [line: number, column: number] => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return [low + 1, offset - (starts[low] ?? 0) + 1];
  };
  return (start, end) => {
    const [line, column] = place(start);
    const [endLine, endColumn] = place(end);
    return { file, line, column, endLine, endColumn };
  };
}

export function slice({ text, spanOf }: Located, start: number, end = text.length): Located {
  return { text: text.slice(start, end), spanOf: (from, to) => spanOf(start + from, start + to) };
}

export function spanOfAll({ text, spanOf }: Located): Span {
  return spanOf(0, text.length);
}

/** The source text for one character of the value, in each style of scalar. */
const UNITS = {
  '"': /\\(?:x\w{2}|u\w{4}|U\w{8}|[^])|\S/g,
  "'": /''|\S/g,
  other: /\S/g,
};

/**
 * Locates the parts of a scalar's value, which quotes, escapes, indentation and folding have moved.
 * `written` is the scalar as it stands in the file, from `offset` on.
 */
export function scalarLocator(
  value: string,
  written: string,
  offset: number,
  locate: Locator,
): Locator {
  if (value === written) return (start, end) => locate(offset + start, offset + end);
  let places: [start: number, end: number][] | undefined;
  return (start, end) => {
    places ??= align(value, written);
    const from = places[start]?.[0] ?? places.at(-1)?.[1] ?? 0;
    const to = end > start ? (places[end - 1]?.[1] ?? from) : from;
    return locate(offset + from, offset + Math.max(from, to));
  };
}

/** YAML adds and drops only white space, so all other characters pair off in order. */
function align(value: string, written: string): [start: number, end: number][] {
  const style = written.charAt(0);
  const isQuoted = style === '"' || style === "'";
  const body = isQuoted ? 1 : '|>'.includes(style) ? written.indexOf('\n') + 1 : 0;
  const units = Array.from(written.slice(body).matchAll(UNITS[isQuoted ? style : 'other']))
    .filter(([unit]) => !/^\\[\sntrvf_LP]/.test(unit))
    .map(({ 0: unit, index }): [number, number] => [body + index, body + index + unit.length]);
  let next = 0;
  let last = body;
  return value.split('').map((character) => {
    const unit = /\s/.test(character) ? undefined : units[next++];
    if (!unit) return [last, last];
    last = unit[1];
    return unit;
  });
}
