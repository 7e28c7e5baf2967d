import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { BrokenStream } from './failure.ts';

/**
 * Resolves when the answer begins. Not `fetch`, which adds a quarter to the cost of a turn.
 * It follows no redirect, which would take the key to a server that no one named.
 */
export function post(
  url: URL,
  headers: Record<string, string>,
  body: string,
  signal: AbortSignal | undefined,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const { request } = url.protocol === 'https:' ? https : http;
    request(url, { method: 'POST', headers, signal }, resolve).on('error', reject).end(body);
  });
}

/** The answer's bytes. A silence or a lost connection ends them with a `BrokenStream`. */
export function bytesOf(answer: IncomingMessage, timeoutMs: number): ReadableStream<Uint8Array> {
  answer.setTimeout(timeoutMs, () => answer.destroy(new BrokenStream('silent')));
  const pieces: AsyncIterator<Uint8Array, undefined> = answer[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await pieces.next().catch((error: unknown) => {
        throw error instanceof BrokenStream ? error : new BrokenStream('cut');
      });
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void answer.destroy(),
  });
}
