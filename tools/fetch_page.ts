import { webContext } from './web/context.ts';
import { checkInteger, cut, maxTextLength } from './web/limits.ts';
import { readPage } from './web/page.ts';

const MAX_CHARACTERS = 20_000;

/**
 * Read the text of a public web page. A long page comes in parts.
 *
 * @param url The page's whole address, beginning with http:// or https://.
 * @param start To read on in a long page, the `next_start` of the part before.
 * @readonly
 */
export async function fetch_page(
  url: string,
  start = 0,
): Promise<{ url: string; title: string; text: string; next_start: number | null }> {
  checkInteger('start', start, 0, Infinity);
  const page = await readPage(url, webContext());
  const text = cut(page.text.slice(start), maxTextLength(MAX_CHARACTERS));
  const end = start + text.length;
  return { ...page, text, next_start: end < page.text.length ? end : null };
}
