import { STATUS_CODES } from 'node:http';
import { parseJson } from '../json/json.ts';
import type { Endpoint } from './endpoint.ts';
import { BILLING, complaintIn } from './failure.ts';
import { post, type Answer } from './post.ts';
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
  const version = init.headers instanceof Headers && init.headers.get('anthropic-version');
  const headers = {
    accept: 'application/json',
    'user-agent': 'troupe',
    ...(version && { 'anthropic-version': version }),
    ...Object.fromEntries(endpoint.headers),
    'accept-encoding': 'identity',
    'content-type': 'application/json',
  };
  const body = typeof init.body === 'string' ? init.body : '';
  const { url, timeoutMs } = endpoint;
  const answer = await post(url, { headers, body, signal: init.signal ?? undefined, timeoutMs });
  const response = new Response(answer.body);
  if (answer.status >= 300) return asError(answer, await response.text());
  const isWhole = /json|html/.test(answer.headers['content-type'] ?? '');
  return endpoint.purpose === 'chat' && isWhole ? asStream(await response.text()) : response;
}

/** Puts an error in the one shape that the SDKs keep, and stops retries that cannot help. */
function asError(answer: Answer, text: string): Response {
  const { status } = answer;
  const error = complaintIn(parseJson(text) ?? (text.trimStart().startsWith('<') ? '' : text));
  const headers = new Headers();
  for (const [name, value] of Object.entries(answer.headers)) headers.set(name, String(value));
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
function asStream(text: string): Response {
  if (/^\s*(data|event):/.test(text)) return new Response(text);
  const body = parseJson(text);
  // What is not JSON becomes an event that is not, which both SDKs throw at.
  const data = body === undefined ? '?' : JSON.stringify(body);
  return new Response(`event: message\ndata: ${data}\n\n`);
}
