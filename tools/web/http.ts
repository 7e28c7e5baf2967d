// The web tools don't use Troupe's own HTTP client. Like a user's tool, they run in the sandbox and
// import only packages. And they must connect to the very address that they checked, or a name
// could resolve to a private one the second time. `fetch` has no option for that; `node:http` has.
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';
import { isHttp } from './address.ts';
import type { Environment } from './context.ts';

const MAX_MB = 5;
const HEADERS = { 'user-agent': 'Troupe', 'accept-encoding': 'gzip, br' };

export interface WebRequest {
  url: URL;
  headers?: Record<string, string>;
  /** With a body, the request is a POST. */
  body?: string;
  /** Connect to one of these, and don't resolve the name again. */
  addresses?: string[];
}

export interface ServiceEndpoint {
  /** The variable that can say where the service is. Whoever sets it may name a private host. */
  variable: string;
  defaultUrl?: string;
  path: string;
}

/** Rejects after so many seconds, even if `work` ignores its signal. */
export async function withTimeout<T>(
  seconds: number,
  subject: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    const message = `${subject} took more than ${seconds} seconds to answer.`;
    timer = setTimeout(() => reject(new Error(message)), seconds * 1000);
  });
  try {
    return await Promise.race([work(stop.signal), late]);
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

/** One request, on a connection of its own. A redirect is not followed. */
export function send(request: WebRequest, signal: AbortSignal): Promise<IncomingMessage> {
  signal.throwIfAborted();
  const { url, headers, body, addresses } = request;
  const options = {
    method: body === undefined ? 'GET' : 'POST',
    headers: { ...HEADERS, ...headers },
    lookup: addresses && pinnedTo(addresses),
    agent: false,
    signal,
  };
  return new Promise((resolve, reject) => {
    (url.protocol === 'https:' ? https : http)
      .request(url, options, resolve)
      .on('error', (error) => reject(new Error(`${url.host} can't be reached (${codeOf(error)}).`)))
      .end(body);
  });
}

/** The body, decompressed. Reading stops as soon as it is too large. */
export async function bodyOf(response: IncomingMessage): Promise<Buffer> {
  const decompressor = decompressorFor(response.headers['content-encoding']);
  // An error on either side ends the loop below.
  const stream: Readable = decompressor ? pipeline(response, decompressor, () => null) : response;
  const source: AsyncIterable<Buffer> = stream;
  const chunks: Buffer[] = [];
  let room = MAX_MB * 1024 * 1024;
  try {
    for await (const chunk of source) {
      room -= chunk.length;
      if (room < 0) break;
      chunks.push(chunk);
    }
  } catch (cause) {
    throw new Error(`The answer was cut short or damaged (${codeOf(cause)}).`, { cause });
  }
  if (room < 0) throw new Error(`The answer is larger than ${MAX_MB} MB, and was not read.`);
  return Buffer.concat(chunks);
}

function decompressorFor(header = ''): Transform | undefined {
  const encoding = header.trim().toLowerCase();
  if (encoding === '' || encoding === 'identity') return undefined;
  if (encoding === 'br') return createBrotliDecompress();
  // Like browsers, this forgives a missing trailer.
  if (/^((x-)?gzip|deflate)$/.test(encoding)) {
    return createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
  }
  throw new Error(`The answer is compressed as "${encoding}", which can't be read.`);
}

function pinnedTo(addresses: string[]): LookupFunction {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  const [first = ''] = addresses;
  return (_, { all }, answer) => {
    // A socket expects its answer later, as from a real resolver.
    setImmediate(() => (all ? answer(null, found) : answer(null, first, isIP(first))));
  };
}

function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : String(error);
}

export function urlOf(
  { variable, defaultUrl = '', path }: ServiceEndpoint,
  env: Environment,
  query: Record<string, string | number> = {},
): URL {
  const base = env[variable]?.trim() || defaultUrl;
  const url = URL.canParse(base) ? new URL(base) : undefined;
  // The value is not shown, since it may hold a password.
  if (!url || !isHttp(url)) throw new Error(`${variable} must begin with http:// or https://.`);
  const given = url.pathname.replace(/\/$/, '');
  url.pathname = given.endsWith(path) ? given : given + path;
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
  return url;
}
