import { text as readText } from 'node:stream/consumers';
import type { JsonObject } from '../../json/json.ts';
import { HttpError, sendRequest } from '../../system/http.ts';

const TIMEOUT_MS = 15_000;

/** A message did not go out. The cause is for the log, and holds no secret. */
export class Unsent extends Error {
  override name = 'Unsent';
  readonly isPassing: boolean;
  /** How long the service asks to be left alone. */
  readonly waitMs: number;

  constructor(cause: string, { isPassing = false, waitMs = 0 } = {}) {
    super(cause);
    this.isPassing = isPassing;
    this.waitMs = waitMs;
  }
}

/** Rejects for the passing faults that all services have. Any other answer is the caller's to read. */
export async function post(
  url: string,
  body: JsonObject,
  token?: string,
): Promise<{ status: number; text: string }> {
  if (token !== undefined && !/^[!-~]+$/.test(token)) {
    throw new Unsent('The token holds a space, or a character that no token has. Copy it again.');
  }
  const { status, text, headers } = await exchange(url, body, token).catch((error: unknown) => {
    throw new Unsent(`The service was not reached (${codeOf(error)}).`, { isPassing: true });
  });
  if (status !== 408 && status !== 429 && status < 500) return { status, text };
  const waitMs = 1000 * Math.max(Number(headers.get('retry-after')) || 0, 0);
  throw new Unsent(`The service answered ${status}.`, { isPassing: true, waitMs });
}

/** Only the operator can move a service: a bot's own `.env` has no say. */
export function baseUrl(variable: string, usual: string): string {
  return (process.env[variable] || usual).replace(/\/+$/, '');
}

async function exchange(
  url: string,
  body: JsonObject,
  token: string | undefined,
): Promise<{ status: number; text: string; headers: Headers }> {
  const response = await sendRequest(url, {
    method: 'POST',
    headers: {
      'content-type': 'application/json; charset=utf-8',
      ...(token !== undefined && { authorization: `Bearer ${token}` }),
    },
    body: JSON.stringify(body),
    redirect: 'manual',
    timeoutMs: TIMEOUT_MS,
  });
  return {
    status: response.status,
    text: await readText(response.body),
    headers: response.headers,
  };
}

/** Not the error's message, which may quote a URL that is itself the secret. */
function codeOf(error: unknown): string {
  if (!(error instanceof HttpError)) return 'unknown';
  return error.kind === 'timeout' ? 'TimeoutError' : (error.code ?? 'TypeError');
}
