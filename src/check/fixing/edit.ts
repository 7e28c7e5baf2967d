import iconv from 'iconv-lite';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { decode, encodingOf } from '../../system/decode.ts';

export type Edit = NonNullable<Diagnostic['fix']>;

/**
 * A file's bytes with these edits, which must be in order and apart, and with all else as it was.
 * Undefined if the bytes are no longer those of `checked`, or can't be written back unchanged.
 */
export function applyEdits(bytes: Buffer, checked: string, edits: Edit[]): Buffer | undefined {
  const { text: current, invalidAt } = decode(bytes);
  if (current !== checked || invalidAt !== undefined) return undefined;
  const encoding = encodingOf(bytes);
  const saved = iconv.decode(bytes, encoding, { stripBOM: false });

  const ends = Array.from(saved.matchAll(/\r{1,2}\n|\r|\n/g));
  const starts = [saved.search(/[^\ufeff]|$/), ...ends.map((end) => end.index + end[0].length)];
  const offsetOf = (line: number, column: number): number => {
    const start = starts[line - 1] ?? saved.length;
    return start + savedLength(saved.slice(start, ends[line - 1]?.index), column - 1);
  };
  let edited = '';
  let done = 0;
  for (const { span, text } of edits) {
    const lineEnd = (ends[span.line - 1] ?? ends[0])?.[0] ?? '\n';
    edited += saved.slice(done, offsetOf(span.line, span.column)) + text.replaceAll('\n', lineEnd);
    done = offsetOf(span.endLine, span.endColumn);
  }
  return iconv.encode(edited + saved.slice(done), encoding);
}

/** How much of a saved line makes up so many units once it is in NFC, as spans count them. */
function savedLength(line: string, units: number): number {
  if (line === line.normalize()) return units;
  let left = units;
  for (const { segment, index } of new Intl.Segmenter().segment(line)) {
    if (left <= 0) return index;
    left -= segment.normalize().length;
  }
  return line.length;
}
