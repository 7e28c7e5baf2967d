import type { Work } from '../../../engine/ports.ts';
import { HttpError, sendRequest, type HttpResponse } from '../../../system/http.ts';
import type { Section } from '../../document.ts';
import { checkSize, formatOf, readContent, type Format } from '../formats/read.ts';
import { reasonOf } from '../skip.ts';

export const USER_AGENT = 'TroupeBot/1';
const IDLE_SECONDS = 4;
const MAX_SECONDS = 30;
const TYPES: [RegExp, Format][] = [
  [/html/, 'html'],
  [/markdown/, 'markdown'],
  [/csv|tab-separated/, 'table'],
  [/pdf/, 'pdf'],
  [/wordprocessingml|msword/, 'docx'],
  [/^text\/plain/, 'text'],
];

/** What a URL returned, in the form that is cached. */
export type Resource =
  | { kind: 'page'; sections: Section[]; links: string[] }
  | { kind: 'robots'; text: string }
  | { kind: 'moved'; to: string }
  | { kind: 'foreign'; type: string }
  | { kind: 'unreadable'; why: string };

export interface CachedResource {
  /** In milliseconds since the epoch. */
  at: number;
  etag?: string;
  modified?: string;
  reply: Resource;
}

/** A 5xx or 429 status, which may be gone at the next try. */
export class TransientHttpError extends Error {}

/** One request, which follows no redirect. Rejects on a network error, a 5xx or a 429. */
export async function request(
  url: URL,
  cached: CachedResource | undefined,
  work: Work,
): Promise<CachedResource> {
  const response = await sendRequest(url, {
    redirect: 'manual',
    idleTimeoutMs: IDLE_SECONDS * 1000,
    timeoutMs: MAX_SECONDS * 1000,
    signal: work.signal,
    headers: {
      'user-agent': USER_AGENT,
      ...(cached?.etag && { 'if-none-match': cached.etag }),
      ...(cached?.modified && { 'if-modified-since': cached.modified }),
    },
  });
  try {
    const { status, headers } = response;
    if (status === 304 && cached) return { ...cached, at: Date.now() };
    if (status >= 500 || status === 429) throw new TransientHttpError(`HTTP ${status}`);
    const reply = await resourceOf(url, response, work);
    const etag = headers.get('etag') ?? undefined;
    return { at: Date.now(), etag, modified: headers.get('last-modified') ?? undefined, reply };
  } finally {
    response.body.cancel().catch(() => undefined);
  }
}

/** Why `request` rejected, in a few words. */
export function describeFailure(error: unknown): string {
  const kind = error instanceof HttpError && error.kind;
  if (kind === 'idle') return `no answer for ${IDLE_SECONDS} seconds`;
  if (kind === 'timeout') return `a page took over ${MAX_SECONDS} seconds`;
  return reasonOf(error).trim() || 'no connection';
}

async function resourceOf(
  url: URL,
  response: HttpResponse,
  { signal, warn }: Work,
): Promise<Resource> {
  const { status, headers } = response;
  const [to] = resolved(headers.get('location') ?? undefined, url.href);
  if (status >= 300 && status < 400 && to) return { kind: 'moved', to };
  if (!response.ok) return { kind: 'unreadable', why: `the site answers HTTP ${status}.` };

  const type = headers.get('content-type')?.toLowerCase() ?? 'text/html';
  const isRobots = url.pathname === '/robots.txt';
  const format = isRobots ? 'text' : formatAt(url, type);
  if (!format) return { kind: 'foreign', type };

  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body) {
    chunks.push(chunk);
    size += chunk.length;
    try {
      checkSize(Math.max(size, Number(headers.get('content-length'))), format);
    } catch (error) {
      return { kind: 'unreadable', why: reasonOf(error) };
    }
  }
  const bytes = Buffer.concat(chunks);
  if (isRobots) return { kind: 'robots', text: new TextDecoder().decode(bytes) };
  try {
    // Many servers declare UTF-8 for every file, so that label is ignored.
    const charset = /charset="?(?!utf)([\w-]+)/.exec(type)?.[1];
    const onGuess = (warning: string): void => warn(`${url.origin}${url.pathname} ${warning}`);
    const options = { charset, onGuess };
    const { sections, links = [], base } = await readContent(bytes, format, signal, options);
    const [from = url.href] = resolved(base, url.href);
    return {
      kind: 'page',
      sections,
      links: [...new Set(links.flatMap((link) => resolved(link, from)))],
    };
  } catch (error) {
    signal.throwIfAborted();
    return { kind: 'unreadable', why: reasonOf(error) };
  }
}

/** Servers often send a generic content type, and then the extension decides. */
function formatAt({ pathname }: URL, type: string): Format | undefined {
  if (/text\/plain|octet-stream/.test(type) && /\.(md|csv|tsv|pdf|docx)$/i.test(pathname))
    return formatOf(pathname);
  return TYPES.find(([pattern]) => pattern.test(type))?.[1];
}

function resolved(link: string | undefined, base: string): string[] {
  if (link === undefined || !URL.canParse(link, base)) return [];
  return [new URL(link, base).href.replace(/#.*/, '')];
}
