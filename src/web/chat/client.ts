import type { VisitorEvent, WireEvent } from '../../server/wire.ts';
import { acceptLanguage, backOff, isOriginRefused, listen, post, RequestRefused } from './http.ts';
import {
  isOutbox,
  isText,
  isVisit,
  storageItem,
  type OutgoingMessage,
  type StorageItem,
  type Visit,
} from './storage.ts';
import { emptyTranscript, withEvent, type ChatTranscript, type StoredEvent } from './transcript.ts';

/** A click on a button is sent as this and the button's title. */
export const CLICK = '/click: ';

export interface ChatClientOptions<Stored> {
  bot: string;
  /** The server's address, without a last slash. By default the page's own. */
  server?: string;
  /** The conversation is in this language, whatever the user writes. */
  language?: string;
  /** The conversation starts in this language, ahead of the browser's own. */
  pageLanguage?: string;
  /** An operator gets the turns' events whole. By default a visitor. */
  role?: 'visitor' | 'operator';
  /** Gets every draft, and every stored event once and in order, from the first turn. */
  onEvent?: (event: WireEvent<Stored>) => void;
  /** Called when a new conversation replaces this one. */
  onReset?: () => void;
}

export type ChatNotice = 'expired' | 'too-long' | 'too-fast' | 'busy' | 'refused' | 'wrong-token';

export interface ChatState extends ChatTranscript {
  /** `locked`: the server wants a token. `closed`: it turned the conversation down. */
  connection: 'connecting' | 'open' | 'lost' | 'locked' | 'closed';
  conversation: string | undefined;
  /** Whether the transcript begins with what was said before the page was loaded. */
  isResumed: boolean;
  /** Sent, or on its way, and not in the transcript yet. */
  outbox: OutgoingMessage[];
  /** What the user is writing. A message that is refused comes back here. */
  input: string;
  notice: ChatNotice | undefined;
}

/** One conversation with a bot, which survives a reload, a lost connection and a server's restart. */
export class ChatClient<Stored extends StoredEvent = VisitorEvent> {
  state: ChatState;
  readonly role: 'visitor' | 'operator';
  readonly #options: ChatClientOptions<Stored>;
  readonly #url: string;
  readonly #listeners = new Set<() => void>();
  /** A new tab joins the `latest` visit, and then keeps its own: its outbox is meant for that one. */
  readonly #saved: {
    latest: StorageItem<Visit>;
    visit: StorageItem<Visit>;
    outbox: StorageItem<OutgoingMessage[]>;
    input: StorageItem<string>;
  };
  #visit: Visit | undefined;
  /** The operator's. It is never stored. */
  #token: string | undefined;
  #abort: AbortController | undefined;
  #sending = Promise.resolve();

  constructor(options: ChatClientOptions<Stored>) {
    const { bot, server = '', role = 'visitor' } = options;
    this.role = role;
    this.#options = options;
    this.#url = `${server}/v1/bots/${encodeURIComponent(bot)}/conversations`;
    const name = `${role}:${server}/${bot}`;
    this.#saved = {
      latest: storageItem('localStorage', `visit:${name}`, isVisit),
      visit: storageItem('sessionStorage', `visit:${name}`, isVisit),
      outbox: storageItem('sessionStorage', `outbox:${name}`, isOutbox),
      input: storageItem('sessionStorage', `words:${name}`, isText),
    };
    this.state = {
      ...emptyTranscript,
      connection: 'connecting',
      conversation: undefined,
      isResumed: false,
      outbox: this.#saved.outbox.read() ?? [],
      input: this.#saved.input.read() ?? '',
      notice: undefined,
    };
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resumes the saved conversation, or starts one. Nothing is sent before this. */
  connect(): void {
    if (!this.#abort) this.#begin(this.#saved.visit.read() ?? this.#saved.latest.read());
  }

  unlock(token: string): void {
    this.#token = token;
    this.#update({ notice: undefined });
    this.#begin(this.#visit);
  }

  restart(): void {
    this.#update({ outbox: [], notice: undefined });
    this.#begin(undefined);
  }

  write(input: string): void {
    this.#update({ input });
  }

  send({ text, question }: Omit<OutgoingMessage, 'id'>): void {
    // `randomUUID` is missing on pages that are served without TLS.
    const message = { id: crypto.getRandomValues(new Uint32Array(4)).join('-'), text, question };
    this.#update({ outbox: [...this.state.outbox, message], notice: undefined });
    this.#enqueue(message);
  }

  #update(change: Partial<ChatState>): void {
    this.state = { ...this.state, ...change };
    if (change.outbox) this.#saved.outbox.write(change.outbox);
    if (change.input !== undefined) this.#saved.input.write(change.input);
    for (const listener of this.#listeners) listener();
  }

  #begin(visit: Visit | undefined): void {
    if (this.#abort) this.#options.onReset?.();
    this.#abort?.abort();
    this.#abort = new AbortController();
    this.#saveVisit(undefined);
    this.#sending = Promise.resolve();
    const isResumed = visit !== undefined;
    this.#update({
      ...emptyTranscript,
      connection: 'connecting',
      conversation: undefined,
      isResumed,
    });
    if (visit) this.#enter(visit);
    void this.#follow(this.#abort.signal);
  }

  #saveVisit(visit: Visit | undefined): void {
    this.#visit = visit;
    this.#saved.visit.write(visit);
    this.#saved.latest.write(visit);
  }

  #enter(visit: Visit): Visit {
    this.#saveVisit(visit);
    this.#update({ conversation: visit.id });
    for (const message of this.state.outbox) this.#enqueue(message);
    return visit;
  }

  async #create(signal: AbortSignal): Promise<Visit> {
    const { language, pageLanguage } = this.#options;
    const body = { start: true, language, ...(this.role === 'visitor' && { visitor: true }) };
    const headers = acceptLanguage(pageLanguage);
    const visit = await post(this.#url, body, { token: this.#token, signal, headers });
    if (!isVisit(visit)) throw new Error('The answer names no conversation');
    return this.#enter(visit);
  }

  async #follow(signal: AbortSignal): Promise<void> {
    let cursor = '';
    let wasFound = this.#visit !== undefined;
    for (let failures = 0; ; failures++) {
      try {
        const { id, token = this.#token } = this.#visit ?? (await this.#create(signal));
        const query = cursor && `?after=${encodeURIComponent(cursor)}`;
        await listen(`${this.#url}/${encodeURIComponent(id)}/events${query}`, {
          token,
          signal,
          onOpen: () => {
            wasFound = true;
            failures = 0;
            // The server sends a turn's drafts from their beginning.
            this.#update({ connection: 'open', drafts: [] });
          },
          onData: (event) => {
            if (!this.#isEvent(event)) return;
            if ('cursor' in event) cursor = event.cursor;
            this.#receive(event);
            this.#options.onEvent?.(event);
          },
        });
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof RequestRefused && error.isFinal) {
          this.#handleRefusal(error, wasFound);
          return;
        }
        const { server } = this.#options;
        if (server && error instanceof TypeError && (await isOriginRefused(server, signal))) {
          console.error(`Troupe: start the server with --allow-origin ${location.origin}`);
          this.#update({ connection: 'closed' });
          return;
        }
      }
      if (signal.aborted) return;
      if (failures > 0) this.#update({ connection: 'lost' });
      await backOff(failures);
    }
  }

  #isEvent(data: unknown): data is WireEvent<Stored> & WireEvent<StoredEvent> {
    return data instanceof Object && 'type' in data && 'turn' in data;
  }

  #receive(event: WireEvent<StoredEvent>): void {
    const arrived = event.type === 'user' && {
      outbox: this.state.outbox.filter(({ id }) => id !== event.id),
    };
    this.#update({ ...withEvent(this.state, event), ...arrived });
  }

  #handleRefusal({ status, code }: RequestRefused, wasFound: boolean): void {
    if ((status === 401 || status === 403) && !this.#visit?.token) {
      this.#update({ connection: 'locked', notice: this.#token ? 'wrong-token' : undefined });
    } else if (wasFound && (status === 401 || code === 'unknown_conversation')) {
      // What was meant for the old conversation, such as a yes, must not reach the new one unasked.
      this.#returnToInput(this.state.outbox, 'expired');
      this.#begin(undefined);
    } else {
      this.#update({ connection: 'closed' });
    }
  }

  /** Messages go one at a time, so that they arrive in order. */
  #enqueue(message: OutgoingMessage): void {
    const [visit, abort] = [this.#visit, this.#abort];
    if (!visit || !abort) return;
    this.#sending = this.#sending.then(() => this.#deliver(message, visit, abort.signal));
  }

  /** The server runs one id once, so a message that may not have arrived is sent again. */
  async #deliver(message: OutgoingMessage, visit: Visit, signal: AbortSignal): Promise<void> {
    const url = `${this.#url}/${encodeURIComponent(visit.id)}/messages?wait=false`;
    for (let failures = 0; this.state.outbox.includes(message); failures++) {
      try {
        await post(url, message, { token: visit.token ?? this.#token, signal });
        break;
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof RequestRefused && !(await this.#mayRetry(error, message))) return;
      }
      await backOff(failures);
    }
    const { notice } = this.state;
    if (notice === 'too-fast' || notice === 'busy') this.#update({ notice: undefined });
  }

  async #mayRetry(refusal: RequestRefused, message: OutgoingMessage): Promise<boolean> {
    const { status, isFinal, retryAfter } = refusal;
    if (!isFinal) {
      this.#update({ notice: status === 429 ? 'too-fast' : 'busy' });
      await new Promise((resolve) => setTimeout(resolve, retryAfter * 1000));
    } else if (status === 401 || status === 404) {
      this.#handleRefusal(refusal, true);
    } else {
      this.#returnToInput([message], status === 413 ? 'too-long' : 'refused');
    }
    return !isFinal;
  }

  #returnToInput(messages: OutgoingMessage[], notice: ChatNotice): void {
    const typed = messages.map(({ text }) => text).filter((text) => !text.startsWith(CLICK));
    this.#update({
      outbox: this.state.outbox.filter((message) => !messages.includes(message)),
      input: [...typed, this.state.input].filter(Boolean).join('\n'),
      notice,
    });
  }
}
