import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';

const MARKS = [
  ['efbbbf', 'utf-8'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
] as const;
const IN_HEADER = /charset\s*=\s*["']?([\w:.-]+)/i;
const IN_MARKUP = /<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?([\w:.-]+)/i;
const HEAD_BYTES = 4096;

/** Believes a byte order mark, then the header, then the markup, and otherwise guesses. */
export function decode(bytes: Buffer, contentType: string): string {
  const head = bytes.toString('latin1', 0, HEAD_BYTES);
  const encoding =
    MARKS.find(([mark]) => bytes.toString('hex', 0, 3).startsWith(mark))?.[1] ??
    encodingNamed(IN_HEADER.exec(contentType)?.[1]) ??
    // Markup that could be read as ASCII is not UTF-16, whatever it says.
    encodingNamed(IN_MARKUP.exec(head)?.[1])?.replace(/^utf-16.*/, 'utf-8') ??
    (isUtf8(bytes) ? 'utf-8' : 'windows-1252');
  // Some versions of Node read windows-1252 as Latin-1, and lose its quotes and euro sign.
  return encoding === 'windows-1252'
    ? iconv.decode(bytes, encoding)
    : new TextDecoder(encoding).decode(bytes);
}

function encodingNamed(label: string | undefined): string | undefined {
  try {
    return label && new TextDecoder(label).encoding;
  } catch {
    return undefined;
  }
}
