import { stripVTControlCharacters } from 'node:util';
import { decode, encodingOf, tidy } from './decode.ts';

const WESTERN = 'windows-1252';
const SAMPLE_BYTES = 64_000;

/** Without terminal colours or spaces at the ends of lines. */
export async function textOf(bytes: Buffer, declared?: string): Promise<string> {
  return stripVTControlCharacters(await decoded(bytes, declared)).replace(/(?<! ) +$/gm, '');
}

/** Unicode if it can be, or else the declared encoding, or else the likeliest. */
async function decoded(bytes: Buffer, declared?: string): Promise<string> {
  const { text, invalidAt } = decode(bytes);
  if (text.includes('\0')) throw new Error('it is binary data or damaged, not text.');
  if (invalidAt === undefined || encodingOf(bytes) !== 'utf-8' || isMostlyUtf8(text)) return text;

  // Node 20's own decoder reads Windows-1252 as Latin-1, which loses € and curly quotes.
  const { default: iconv } = await import('iconv-lite');
  const stated = declared === undefined || /^utf/i.test(declared) ? [] : [declared];
  for (const name of [...stated, ...(await guesses(bytes))]) {
    const encoding = /^(iso-8859-1|latin1)$/i.test(name) ? WESTERN : name;
    if (!iconv.encodingExists(encoding)) continue;
    const attempt = iconv.decode(bytes, encoding);
    if (!attempt.includes('\ufffd')) return tidy(attempt);
  }
  return tidy(iconv.decode(bytes, WESTERN));
}

/** One stray byte should not garble a whole file. */
function isMostlyUtf8(text: string): boolean {
  const broken = text.split('\ufffd').length - 1;
  return text.replace(/\p{ASCII}+/gu, '').length > broken * 5;
}

async function guesses(bytes: Buffer): Promise<string[]> {
  const from =
    bytes.lastIndexOf(
      '\n',
      bytes.findIndex((byte) => byte > 0x7f),
    ) + 1;
  const sample = bytes.subarray(from, from + SAMPLE_BYTES);
  const raw = sample.toString('latin1');
  // Latin scripts have an accent here and there, and the others whole words of high bytes.
  const inWords = (raw.match(/(?:[\x80-\xff]{2}|[\x81-\x83][@-~]){2,}/g) ?? []).join('').length;
  const isLatin = inWords * 2 < raw.replace(/\p{ASCII}+/gu, '').length;
  const { analyse } = await import('chardet');
  const matches = analyse(sample).filter(({ name }) => !/^(UTF|ASCII|ISO-2022)/.test(name));
  const latin = /^(ISO-8859-[129]|windows-125[024])$/;
  const fitting = matches.filter(({ name }) => latin.test(name) === isLatin);
  // A few words are too little to tell one Latin encoding from another.
  return fitting
    .filter(({ confidence }) => !isLatin || (confidence > 30 && raw.length > 500))
    .map(({ name }) => name);
}
