import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { decode, encodingOf } from '../../system/decode.ts';

export type Edit = NonNullable<Diagnostic['fix']>;

interface Codec {
  read: (bytes: Buffer) => string;
  write: (text: string) => Buffer;
}

/** Unlike `decode`, these keep everything, so that the text can be written back. */
const CODECS: Record<ReturnType<typeof encodingOf>, Codec> = {
  'utf-8': { read: (bytes) => bytes.toString(), write: (text) => Buffer.from(text) },
  'utf-16le': {
    read: (bytes) => bytes.toString('utf16le'),
    write: (text) => Buffer.from(text, 'utf16le'),
  },
  'utf-16be': {
    read: (bytes) => new TextDecoder('utf-16be', { ignoreBOM: true }).decode(bytes),
    write: (text) => Buffer.from(text, 'utf16le').swap16(),
  },
  'utf-32le': utf32('LE'),
  'utf-32be': utf32('BE'),
};

/**
 * A file's bytes with these edits, which must be in order and apart, and with all else as it was.
 * Undefined if the bytes are no longer those of `checked`, or can't be written back unchanged.
 */
export function applyEdits(bytes: Buffer, checked: string, edits: Edit[]): Buffer | undefined {
  const { read, write } = CODECS[encodingOf(bytes)];
  const saved = read(bytes);
  if (decode(bytes).text !== checked || !write(saved).equals(bytes)) return undefined;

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
  return write(edited + saved.slice(done));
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

function utf32(order: 'LE' | 'BE'): Codec {
  return {
    read: (bytes) =>
      Array.from({ length: Math.floor(bytes.length / 4) }, (_, index) =>
        String.fromCodePoint(Math.min(bytes[`readUInt32${order}`](index * 4), 0x10ffff)),
      ).join(''),
    write(text) {
      const points = Array.from(text, (character) => character.codePointAt(0) ?? 0);
      const bytes = Buffer.alloc(points.length * 4);
      points.forEach((point, index) => bytes[`writeUInt32${order}`](point, index * 4));
      return bytes;
    },
  };
}
