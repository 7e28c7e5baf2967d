import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';

const MOST_MB = 5;
const HEADERS = { 'user-agent': 'Troupe', 'accept-encoding': 'gzip, br' };

export interface HttpRequest {
  url: URL;
  headers?: Record<string, string>;
  /** With a body, the request is a POST. */
  body?: string;
  /** Connect to one of these, and don't resolve the name again. */
  addresses?: string[];
}

/** Runs `work` for so long at most, even if it is stuck where the signal doesn't reach. */
export async function within<T>(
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
export function send(request: HttpRequest, signal: AbortSignal): Promise<IncomingMessage> {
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
      .on('error', (error) => reject(new Error(`${url.host} can't be reached (${why(error)}).`)))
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
  let room = MOST_MB * 1024 * 1024;
  try {
    for await (const chunk of source) {
      room -= chunk.length;
      if (room < 0) break;
      chunks.push(chunk);
    }
  } catch (cause) {
    throw new Error(`The answer was cut short or damaged (${why(cause)}).`, { cause });
  }
  if (room < 0) throw new Error(`The answer is larger than ${MOST_MB} MB, and was not read.`);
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

function why(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : String(error);
}
