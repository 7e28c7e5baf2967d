import type { ConversationPage, ReadConversation, Report } from '../../server/desk-wire.ts';
import type { OperatorEvent, WireEvent } from '../../server/wire.ts';
import { bearer, listen, refusalIn, request, RequestRefused } from '../chat/http.ts';
import type { Action, ConversationKey } from './saved.ts';

const MAX_PAGE = 1000;

export type Query = Record<string, string | undefined>;

interface Answer {
  turn: number;
  dropped?: true;
  error?: { message: string };
}

interface Follower {
  signal: AbortSignal;
  onOpen: () => void;
  onEvent: (event: WireEvent<OperatorEvent>) => void;
}

/** The operator's routes, on whichever server answers at the page's own address. */
export class Api {
  readonly #token: string;
  readonly #onUnauthorized: (() => void) | undefined;
  readonly #life = new AbortController();
  /** Aborts when the operator is signed out. */
  readonly signal = this.#life.signal;

  constructor(token: string, onUnauthorized?: () => void) {
    this.#token = token;
    this.#onUnauthorized = onUnauthorized;
  }

  close(): void {
    this.#life.abort();
  }

  bots(): Promise<string[]> {
    return this.#call('/v1/bots', 'length', this.signal);
  }

  /** Reads page after page, until it has `count` conversations or all. */
  async list(
    bot: string,
    query: Query,
    count: number,
    signal: AbortSignal,
  ): Promise<ConversationPage> {
    const found = new Map<string, ConversationPage['conversations'][number]>();
    let next: string | undefined;
    do {
      const limit = String(Math.min(count - found.size, MAX_PAGE));
      const url = `${botPath(bot)}/conversations${queryText({ ...query, limit, after: next })}`;
      const page = await this.#call<ConversationPage>(url, 'conversations', signal);
      for (const conversation of page.conversations) found.set(conversation.id, conversation);
      next = page.next;
    } while (next !== undefined && found.size < count);
    return { conversations: [...found.values()], next };
  }

  read(key: ConversationKey, signal: AbortSignal): Promise<ReadConversation> {
    return this.#call(pathOf(key), 'messages', signal);
  }

  report(bot: string, query: Query, signal: AbortSignal): Promise<Report> {
    return this.#call(`${botPath(bot)}/report${queryText(query)}`, 'periods', signal);
  }

  act({ to, route, id, author, text, force }: Action): Promise<Answer> {
    return this.#call(`${pathOf(to)}/${route}`, 'turn', this.signal, { id, author, text, force });
  }

  async testOf(key: ConversationKey): Promise<Blob> {
    const response = await fetch(`${pathOf(key)}/test`, { headers: bearer(this.#token) });
    if (response.ok) return response.blob();
    return this.#fail(await refusalIn(response));
  }

  follow(key: ConversationKey, after: number, { onEvent, ...rest }: Follower): Promise<void> {
    return listen(`${pathOf(key)}/events?after=${after}&pending=true`, {
      ...rest,
      token: this.#token,
      onData: (data) => has<WireEvent<OperatorEvent>>(data, 'turn') && onEvent(data),
    }).catch((error: unknown) => this.#fail(error));
  }

  /** `onChange` gets no bot if any may have changed. */
  followAll(onOpen: () => void, onChange: (bot: string | undefined) => void): Promise<void> {
    return listen('/v1/inbox/events', {
      token: this.#token,
      signal: this.signal,
      onOpen,
      onData: (data) => onChange(has<ConversationKey>(data, 'bot') ? data.bot : undefined),
    }).catch((error: unknown) => this.#fail(error));
  }

  async #call<Body extends object>(
    url: string,
    key: keyof Body,
    signal: AbortSignal,
    body?: object,
  ): Promise<Body> {
    const options = { token: this.#token, signal, body };
    const answer = await request(body ? 'POST' : 'GET', url, options).catch((error: unknown) =>
      this.#fail(error),
    );
    if (has<Body>(answer, key)) return answer;
    throw new Error('Something other than Troupe answered.');
  }

  #fail(error: unknown): never {
    if (error instanceof RequestRefused && error.status === 401 && !this.signal.aborted) {
      this.close();
      this.#onUnauthorized?.();
    }
    throw error;
  }
}

/** The server and this page are built together, so one key is enough to identify a response. */
function has<Body extends object>(data: unknown, key: keyof Body): data is Body {
  return data instanceof Object && key in data;
}

function botPath(bot: string): string {
  return `/v1/bots/${encodeURIComponent(bot)}`;
}

function pathOf({ bot, id }: ConversationKey): string {
  return `${botPath(bot)}/conversations/${encodeURIComponent(id)}`;
}

function queryText(query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return `?${new URLSearchParams(pairs).toString()}`;
}
