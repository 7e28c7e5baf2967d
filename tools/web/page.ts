import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import iconv from 'iconv-lite';
import { publicAddresses, webUrl, type Network } from './address.ts';
import { cached } from './cache.ts';
import type { WebContext } from './context.ts';
import { bodyOf, send, withTimeout } from './http.ts';
import { cut } from './limits.ts';
import { readableText } from './readable.ts';

const SECONDS = 12;
const MAX_REDIRECTS = 5;
const MAX_TITLE_LENGTH = 300;
const REDIRECTS = [301, 302, 303, 307, 308];
const TEXT_TYPE = /^text\/|[/+](json|xml)$|^$/;
const HEADERS = { accept: 'text/html, text/*;q=0.9, */*;q=0.1' };

export interface WebPage {
  /** Where the redirects ended. */
  url: string;
  title: string;
  text: string;
}

const MARKS = [
  ['efbbbf', 'utf-8'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
] as const;
const IN_HEADER = /charset\s*=\s*["']?([\w:.-]+)/i;
const IN_MARKUP = /<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?([\w:.-]+)/i;
const HEAD_BYTES = 4096;

/** Reads a page at an untrusted URL. Every address that it connects to must be public. */
export async function readPage(address: string, context: WebContext): Promise<WebPage> {
  const url = webUrl(address);
  return cached(['page', url.href], context, () =>
    withTimeout(SECONDS, url.host, (signal) => follow(url, context.network, signal)),
  );
}

async function follow(first: URL, network: Network, signal: AbortSignal): Promise<WebPage> {
  let url = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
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
  throw new Error(`${first.href} redirects more than ${MAX_REDIRECTS} times.`);
}

async function pageOf({ href }: URL, response: IncomingMessage): Promise<WebPage> {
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
    title: cut(title, MAX_TITLE_LENGTH),
    text: text.replace(/[^\P{Cc}\n\t]/gu, ''),
  };
}

/** Decodes as a browser does: by the byte order mark, the header, the markup, or else a default. */
function decode(bytes: Buffer, contentType: string): string {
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
