import { isUtf8 } from 'node:buffer';
import { stripVTControlCharacters } from 'node:util';
import { loadIconv } from '../lazy.cjs';

type UnicodeEncoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'utf-32le' | 'utf-32be';

const NOT_TEXT = 'it is binary data or damaged, not text.';
/** Pages that declare Latin-1 or ASCII are in Windows-1252, and browsers read them so. */
const ICONV_NAMES = new Map([
  ['iso-8859-1', 'windows-1252'],
  ['latin1', 'windows-1252'],
  ['us-ascii', 'windows-1252'],
  ['utf-8-sig', 'utf-8'],
]);

/**
 * The text of a file that must be Unicode: a bot's YAML and code, a test, or a `.env`.
 * `invalidAt` is where in `text` the first invalid byte is.
 */
export function decode(bytes: Buffer): { text: string; invalidAt?: number } {
  const encoding = encodingOf(bytes);
  if (encoding === 'utf-8' && isUtf8(bytes)) return { text: normalizeText(bytes.toString()) };
  const iconv = loadIconv();
  const saved = iconv.decode(bytes, encoding, { stripBOM: false });
  const text = normalizeText(saved);
  if (iconv.encode(saved, encoding).equals(bytes)) return { text };
  return { text, invalidAt: text.search(/\ufffd|$/) };
}

/** The table in section 5.2 of YAML 1.2. The `yaml` package takes only text, and leaves it to us. */
export function encodingOf(bytes: Buffer): UnicodeEncoding {
  const start = bytes.toString('hex', 0, 4);
  if (/^0000(feff|00..)/.test(start)) return 'utf-32be';
  if (/^(fffe|..00)0000/.test(start)) return 'utf-32le';
  if (/^(feff|00)/.test(start)) return 'utf-16be';
  if (/^(fffe|..00)/.test(start)) return 'utf-16le';
  return 'utf-8';
}

export interface DocumentOptions {
  /** The encoding that a web server names. A byte-order mark comes before it. */
  charset?: string | undefined;
  /** Called when the encoding is a guess, with words that follow the file's name. */
  onGuess?: (warning: string) => void;
}

/** The text of a document in any encoding, without terminal colours or trailing spaces. */
export async function decodeDocument(bytes: Buffer, options: DocumentOptions): Promise<string> {
  const isPlainUtf8 = isUtf8(bytes) && !bytes.includes(0);
  const saved = isPlainUtf8 ? bytes.toString() : await decodeOther(bytes, options);
  return stripVTControlCharacters(normalizeText(saved)).replace(/(?<! ) +$/gm, '');
}

/** Composes accents, and drops byte-order marks, carriage returns and an end-of-file mark. */
export function normalizeText(text: string): string {
  const body = text.endsWith('\u001a') ? text.slice(0, -1) : text;
  return body
    .replace(/^\ufeff+/, '')
    .replace(/\r{1,2}\n|\r/g, '\n')
    .normalize();
}

/** Valid UTF-8 never gets here, so only other files wait for the detector's models to load. */
async function decodeOther(bytes: Buffer, { charset, onGuess }: DocumentOptions): Promise<string> {
  const { chardet } = await import('jschardet');
  const { MODERN_WEB, LEGACY_ISO } = chardet.EncodingEra;
  const options = { encodingEra: MODERN_WEB | LEGACY_ISO, maxBytes: bytes.length };
  const iconv = loadIconv();
  const isDeclared = charset && iconv.encodingExists(charset) && encodingOf(bytes) === 'utf-8';
  const name = isDeclared ? charset : chardet.detect(bytes, options).encoding;
  if (name === null) throw new Error(NOT_TEXT);
  const encoding = ICONV_NAMES.get(name.toLowerCase()) ?? name;
  if (!iconv.encodingExists(encoding)) {
    throw new Error(`it is in ${name}, which can't be read. Save it as UTF-8.`);
  }
  const text = iconv.decode(bytes, encoding);
  if (text.includes('\0')) throw new Error(NOT_TEXT);
  // These names mean UTF-8 or a byte-order mark. One such as `utf-16-be` is a guess.
  if (!/^utf-(8|8-sig|16|32)$/i.test(name)) {
    onGuess?.(
      `is not UTF-8 text, and is read as ${name}. If letters look wrong, save it as UTF-8.`,
    );
  }
  return text;
}
