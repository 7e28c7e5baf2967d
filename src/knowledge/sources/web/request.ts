import { HttpError, sendRequest, type HttpResponse } from '../../../system/http.ts';
import { checkSize, formatOf, readContent, type Format } from '../formats/read.ts';
import { reasonOf } from '../left-out.ts';
import type { Reply, Visit } from './reply.ts';

export const USER_AGENT = 'TroupeBot/1';
const SILENT_SECONDS = 4;
const MOST_SECONDS = 30;
const TYPES: [RegExp, Format][] = [
  [/html/, 'html'],
  [/markdown/, 'markdown'],
  [/csv|tab-separated/, 'table'],
  [/pdf/, 'pdf'],
  [/wordprocessingml|msword/, 'docx'],
  [/^text\/plain/, 'text'],
];

/** The server answered, but with a fault that may pass. */
export class ServerFault extends Error {}

/** One request, which follows no redirect. Rejects if the server is at fault or out of reach. */
export async function request(
  url: URL,
  known: Visit | undefined,
  signal: AbortSignal,
): Promise<Visit> {
  const response = await sendRequest(url, {
    redirect: 'manual',
    idleTimeoutMs: SILENT_SECONDS * 1000,
    timeoutMs: MOST_SECONDS * 1000,
    signal,
    headers: {
      'user-agent': USER_AGENT,
      ...(known?.etag && { 'if-none-match': known.etag }),
      ...(known?.modified && { 'if-modified-since': known.modified }),
    },
  });
  try {
    const { status, headers } = response;
    if (status === 304 && known) return { ...known, at: Date.now() };
    if (status >= 500 || status === 429) throw new ServerFault(`HTTP ${status}`);
    const reply = await replyOf(url, response, signal);
    const etag = headers.get('etag') ?? undefined;
    return { at: Date.now(), etag, modified: headers.get('last-modified') ?? undefined, reply };
  } finally {
    response.body.cancel().catch(() => undefined);
  }
}

/** Why `request` rejected, in a few words. */
export function describeFailure(error: unknown): string {
  const kind = error instanceof HttpError && error.kind;
  if (kind === 'idle') return `no answer for ${SILENT_SECONDS} seconds`;
  if (kind === 'timeout') return `a page took over ${MOST_SECONDS} seconds`;
  return reasonOf(error).trim() || 'no connection';
}

async function replyOf(url: URL, response: HttpResponse, signal: AbortSignal): Promise<Reply> {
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
    // Many servers say UTF-8 of every file, so that tells nothing.
    const charset = /charset="?(?!utf)([\w-]+)/.exec(type)?.[1];
    const { sections, links = [], base } = await readContent(bytes, format, signal, { charset });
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

/** Servers often give a file a vague type, and then its name says more. */
function formatAt({ pathname }: URL, type: string): Format | undefined {
  if (/text\/plain|octet-stream/.test(type) && /\.(md|csv|tsv|pdf|docx)$/i.test(pathname))
    return formatOf(pathname);
  return TYPES.find(([pattern]) => pattern.test(type))?.[1];
}

function resolved(link: string | undefined, base: string): string[] {
  if (link === undefined || !URL.canParse(link, base)) return [];
  return [new URL(link, base).href.replace(/#.*/, '')];
}
