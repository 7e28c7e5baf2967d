import http, { type IncomingHttpHeaders } from 'node:http';
import https from 'node:https';
import { BrokenStream } from './failure.ts';
import { isFetchCustomised } from './customised-fetch.ts';

interface Post {
  headers: Record<string, string>;
  body: string;
  signal: AbortSignal | undefined;
  /** The longest silence in the answer's body. */
  timeoutMs: number;
}

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  /** A silence or a lost connection ends it with a `BrokenStream`. */
  body: ReadableStream<Uint8Array>;
}

type Piece = { done: true; value?: unknown } | { done?: false; value: Uint8Array };

/**
 * Resolves when the answer begins. `fetch` adds a quarter to the cost of a turn, so it is used only
 * where a program has set it up. No redirect is followed: it would take the key to a server that no
 * one named.
 */
export function post(url: URL, request: Post): Promise<Answer> {
  return isFetchCustomised() ? byFetch(url, request) : byHttp(url, request);
}

function byHttp(url: URL, { headers, body, signal, timeoutMs }: Post): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const { request } = url.protocol === 'https:' ? https : http;
    const sent = request(url, { method: 'POST', headers, signal }, (answer) => {
      const pieces: AsyncIterator<Uint8Array, undefined> = answer[Symbol.asyncIterator]();
      resolve({
        status: answer.statusCode ?? 500,
        headers: answer.headers,
        body: watched(
          () => pieces.next(),
          () => answer.destroy(),
          timeoutMs,
        ),
      });
    });
    sent.on('error', reject).end(body);
  });
}

async function byFetch(url: URL, { timeoutMs, ...init }: Post): Promise<Answer> {
  const answer = await fetch(url, { ...init, method: 'POST', redirect: 'manual' });
  const bytes: ReadableStream<Uint8Array> = answer.body ?? new Blob([]).stream();
  const reader = bytes.getReader();
  return {
    status: answer.status,
    headers: Object.fromEntries(answer.headers),
    body: watched(
      () => reader.read(),
      () => reader.cancel().catch(() => undefined),
      timeoutMs,
    ),
  };
}

function watched(
  next: () => Promise<Piece>,
  hangUp: () => unknown,
  timeoutMs: number,
): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(controller) {
      const timer = setTimeout(() => {
        controller.error(new BrokenStream('silent'));
        hangUp();
      }, timeoutMs);
      try {
        const piece = await next();
        if (piece.done) controller.close();
        else controller.enqueue(piece.value);
      } catch {
        controller.error(new BrokenStream('cut'));
      } finally {
        clearTimeout(timer);
      }
    },
    cancel: () => void hangUp(),
  });
}
