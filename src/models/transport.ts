import { STATUS_CODES } from 'node:http';
import { parseJson } from '../spec/json.ts';
import type { Endpoint } from './endpoint.ts';
import { BILLING, BrokenStream, complaintIn } from './failure.ts';
import { DEFAULTS } from './providers.ts';

interface ClientOptions {
  apiKey: string;
  baseURL: string;
  timeout: number;
  maxRetries: number;
  logLevel: 'off';
  fetch: typeof fetch;
}

/**
 * Options for either SDK. Both add headers from `process.env` whatever they are told, so the
 * endpoint's own address and headers replace theirs on the way out.
 */
export function clientOptions(endpoint: Endpoint): ClientOptions {
  return {
    apiKey: 'set by the transport',
    baseURL: endpoint.url.origin,
    timeout: endpoint.timeoutMs,
    maxRetries: endpoint.retries,
    logLevel: 'off',
    fetch: (_, init) => send(endpoint, init),
  };
}

async function send(endpoint: Endpoint, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers({ accept: 'application/json', 'user-agent': 'troupe' });
  const version = new Headers(init.headers).get('anthropic-version');
  if (version) headers.set('anthropic-version', version);
  for (const [name, value] of endpoint.headers) headers.set(name, value);
  headers.set('content-type', 'application/json');

  // A redirect would take the headers and the conversation to a server that no one named.
  const response = await fetch(endpoint.url, { ...init, headers, redirect: 'manual' });
  if (!response.ok) return asError(response);
  const isStream = endpoint.purpose === 'chat';
  if (isStream && /json|html/.test(response.headers.get('content-type') ?? ''))
    return asStream(response);
  return new Response(response.body && watched(response.body, endpoint.timeoutMs), response);
}

/** Puts an error in the one shape that the SDKs keep, and stops retries that cannot help. */
async function asError(response: Response): Promise<Response> {
  const { status } = response;
  const text = await response.text();
  const error = complaintIn(parseJson(text) ?? (text.trimStart().startsWith('<') ? '' : text));
  const headers = new Headers(response.headers);
  const location = headers.get('location');
  if (location) error.message = `moved to ${location}`;
  error.message ||= STATUS_CODES[status] ?? '';

  const pause = pauseAsked(headers);
  const tooLong = pause > DEFAULTS.longestPauseSeconds;
  if (tooLong) error.message = `retry in ${Math.ceil(pause)} s: ${error.message}`;
  if (tooLong || BILLING.test(error.code)) headers.set('x-should-retry', 'false');
  return Response.json({ error }, { status, headers });
}

function pauseAsked(headers: Headers): number {
  const after = headers.get('retry-after') ?? '';
  const milliseconds = Number(headers.get('retry-after-ms'));
  return milliseconds / 1000 || Number(after) || (Date.parse(after) - Date.now()) / 1000 || 0;
}

/** Some servers answer a request for a stream with one whole body, or label a stream as JSON. */
async function asStream(response: Response): Promise<Response> {
  const text = await response.text();
  if (/^\s*(data|event):/.test(text)) return new Response(text);
  const body = parseJson(text);
  // What is not JSON becomes an event that is not, which both SDKs throw at.
  const data = body === undefined ? '?' : JSON.stringify(body);
  return new Response(`event: message\ndata: ${data}\n\n`);
}

/** The same bytes, but a silence or a lost connection ends them with a `BrokenStream`. */
function watched(body: ReadableStream<Uint8Array>, timeoutMs: number): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  return new ReadableStream({
    async pull(controller) {
      const timer = setTimeout(() => {
        controller.error(new BrokenStream('silent'));
        void reader.cancel();
      }, timeoutMs);
      try {
        const { done, value } = await reader.read();
        if (done) controller.close();
        else controller.enqueue(value);
      } catch {
        controller.error(new BrokenStream('cut'));
      } finally {
        clearTimeout(timer);
      }
    },
    cancel: (reason) => reader.cancel(reason).catch(() => undefined),
  });
}
