import { text } from 'node:stream/consumers';
import { isJsonObject, parseJson, type JsonObject } from '../../json/json.ts';
import { UsageError } from '../../runtime/errors.ts';
import { faultOf, HttpError, sendRequest } from '../../system/http.ts';
import { environment } from '../load.ts';

const DEFAULT_SERVER = 'http://127.0.0.1:5001';
/** A deploy waits for the server to check and open the bot. */
const TIMEOUT_MS = 120_000;

export interface ServerFlags {
  server?: string;
}

/** The server said no. */
export class Refused extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** A running `troupe serve`. */
export class ServerClient {
  readonly url: string;
  readonly #token: string | undefined;
  readonly #signal: AbortSignal;

  constructor({ server }: ServerFlags, needs: 'admin' | 'operator', signal: AbortSignal) {
    const env = environment();
    const given = server ?? (env.TROUPE_SERVER || DEFAULT_SERVER);
    if (!/^https?:\/\/[^@?#]+$/i.test(given) || !URL.canParse(given)) {
      throw new UsageError('Give the server as an address such as https://chat.example.com.');
    }
    this.url = given.replace(/\/+$/, '');
    this.#signal = signal;
    this.#token = env.TROUPE_ADMIN_TOKEN || (needs === 'operator' ? env.TROUPE_TOKEN : undefined);
    if (needs === 'admin' && !this.#token) {
      throw new UsageError('Set TROUPE_ADMIN_TOKEN to the token that the server was started with.');
    }
  }

  /** A GET, or with a body a POST. */
  async call<Answer>(path: string, body?: FormData | JsonObject): Promise<Answer> {
    const isJson = body !== undefined && !(body instanceof FormData);
    const { status, answer } = await this.#send(path, {
      method: body ? 'POST' : 'GET',
      body: isJson ? JSON.stringify(body) : body,
      headers: {
        ...(isJson && { 'content-type': 'application/json' }),
        ...(this.#token && { authorization: `Bearer ${this.#token}` }),
      },
    });
    const json = parseJson(answer);
    const parse: (text: string) => Answer = JSON.parse;
    if (status === 200 && isJsonObject(json)) return parse(answer);
    const message = isJsonObject(json) && isJsonObject(json.error) ? json.error.message : undefined;
    if (typeof message !== 'string') {
      throw new Error(`${this.url} answered with status ${status}, and not as Troupe does.`);
    }
    const unknown = `${this.url} does not know the token. Set TROUPE_ADMIN_TOKEN as the server has it.`;
    throw new Refused(status, status === 401 ? unknown : message);
  }

  async #send(path: string, request: RequestInit): Promise<{ status: number; answer: string }> {
    try {
      const { status, body } = await sendRequest(this.url + path, {
        ...request,
        redirect: 'manual',
        signal: this.#signal,
        timeoutMs: TIMEOUT_MS,
      });
      return { status, answer: await text(body) };
    } catch (cause) {
      if (!(cause instanceof HttpError)) throw cause;
      const remedy =
        'Name the server with --server or TROUPE_SERVER, and check that it is running.';
      throw new Error(`${this.url} gave no answer (${faultOf(cause)}). ${remedy}`, { cause });
    }
  }
}

export function botPath(name: string): string {
  return `/v1/bots/${encodeURIComponent(name)}`;
}
