import { readFile, stat } from 'node:fs/promises';
import { UsageError } from '../../index.ts';

const MOST_MEGABYTES = 20;

/** The kinds that every provider takes, by how their files start, in hexadecimal. */
const SIGNATURES = {
  'image/png': /^89504e47/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^47494638/,
  'image/webp': /^52494646.{8}57454250/,
};

/** A URL as it is, and a file as a `data:` URL. */
export async function imageUrl(source: string): Promise<string> {
  if (/^(https?:\/\/|data:)/i.test(source)) return source;
  const refusal = (cause: string): UsageError => new UsageError(`--image ${source}: ${cause}`);

  const file = await stat(source).catch(() => undefined);
  if (!file?.isFile()) throw refusal('there is no such file. Give a file, or an https: URL.');
  if (file.size > MOST_MEGABYTES * 2 ** 20) {
    throw refusal(`the file is over ${MOST_MEGABYTES} MB. Give a smaller copy.`);
  }
  const bytes = await readFile(source);
  const start = bytes.toString('hex', 0, 12);
  const [type] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
  if (!type) throw refusal('this is not a PNG, JPEG, GIF or WebP image. Convert it to one.');
  return `data:${type};base64,${bytes.toString('base64')}`;
}
