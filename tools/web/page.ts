import type { IncomingMessage } from 'node:http';
import { type Network, publicAddresses, webUrl } from './address.ts';
import { cut } from './bounds.ts';
import { cached } from './cache.ts';
import { decode } from './charset.ts';
import { bodyOf, send, within } from './http.ts';
import { readableText } from './readable.ts';
import type { Surroundings } from './surroundings.ts';

const SECONDS = 12;
const MOST_REDIRECTS = 5;
const LONGEST_TITLE = 300;
const REDIRECTS = [301, 302, 303, 307, 308];
const TEXT_TYPE = /^text\/|[/+](json|xml)$|^$/;
const HEADERS = { accept: 'text/html, text/*;q=0.9, */*;q=0.1' };

export interface Page {
  /** Where the redirects ended. */
  url: string;
  title: string;
  text: string;
}

/** Reads an address that nobody has vouched for. */
export async function readPage(address: string, around: Surroundings): Promise<Page> {
  const url = webUrl(address);
  return cached(['page', url.href], around, () =>
    within(SECONDS, url.host, (signal) => follow(url, around.network, signal)),
  );
}

async function follow(first: URL, network: Network, signal: AbortSignal): Promise<Page> {
  let url = first;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const addresses = await publicAddresses(url, network);
    const response = await send({ url, headers: HEADERS, addresses }, signal);
    try {
      const { location } = response.headers;
      if (!location || !REDIRECTS.includes(response.statusCode ?? 0)) {
        return await pageOf(url, response);
      }
      // Node reads a header as Latin-1, and servers write this one in UTF-8.
      url = webUrl(Buffer.from(location, 'latin1').toString(), url);
    } finally {
      response.destroy();
    }
  }
  throw new Error(`${first.href} redirects more than ${MOST_REDIRECTS} times.`);
}

async function pageOf({ href }: URL, response: IncomingMessage): Promise<Page> {
  const { statusCode = 0, headers } = response;
  if (statusCode >= 300) throw new Error(`${href} answered with HTTP status ${statusCode}.`);
  const contentType = headers['content-type'] ?? '';
  const type = contentType.replace(/;.*/, '').trim().toLowerCase();
  if (!TEXT_TYPE.test(type)) throw new Error(`${href} is ${type}. Only HTML and text are read.`);

  const source = decode(await bodyOf(response), contentType);
  if (source.slice(0, 1024).includes('\0')) throw new Error(`${href} is not text.`);
  const isHtml = type ? type.includes('html') : /^\s*</.test(source);
  const { title, text } = isHtml ? readableText(source) : { title: '', text: source.trim() };
  if (!text) throw new Error(`${href} has no text. It may need JavaScript, which is not run.`);
  return {
    url: href,
    title: cut(title, LONGEST_TITLE),
    text: text.replace(/[^\P{Cc}\n\t]/gu, ''),
  };
}
