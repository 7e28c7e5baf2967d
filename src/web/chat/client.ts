import type { VisitorEvent, WireEvent } from '../../server/wire.ts';
import { ConversationApi, type ApiOptions } from './api.ts';
import { Customer } from './customer.ts';
import { backOff, randomId, RequestRefused } from './http.ts';
import { Sender } from './sender.ts';
import { isHeld, NO_WORDS, returnedToInput, type ChatState } from './state.ts';
import { savedChat, type OutgoingMessage, type SavedChat, type Visit } from './storage.ts';
import { emptyTranscript, withEvent, type StoredEvent } from './transcript.ts';
import { Visits } from './visits.ts';

export interface ChatClientOptions<Stored> extends ApiOptions {
  /** Gets every draft, and every stored event once and in order, from the first turn. */
  onEvent?: (event: WireEvent<Stored>) => void;
  /** Called when a new conversation, or a new customer, replaces this one. */
  onReset?: () => void;
}

/** One conversation with a bot, which survives a reload, a lost connection and a server's restart. */
export class ChatClient<Stored extends StoredEvent = VisitorEvent> {
  state: ChatState;
  readonly role: 'visitor' | 'operator';
  readonly customer: Customer;
  readonly #options: ChatClientOptions<Stored>;
  readonly #api: ConversationApi;
  readonly #saved: SavedChat;
  readonly #visits: Visits;
  readonly #listeners = new Set<() => void>();
  #isWanted = false;
  #visit: Visit | undefined;
  #cursor = '';
  /** Set once the visit exists and is signed in, so that messages may go. */
  #sender: Sender | undefined;
  /** The user has typed since the page was loaded. */
  #hasTyped = false;
  /** A JWT has been fetched since the stream was last open. */
  #hasRenewed = false;
  #abort = new AbortController();

  constructor(options: ChatClientOptions<Stored>) {
    const { bot, server = '', role = 'visitor' } = options;
    const name = `${role}:${server}/${bot}`;
    this.role = role;
    this.customer = new Customer(name, {
      onChange: (isAnother) => this.#changeCustomer(isAnother),
      onLost: () => this.#hide('signed-out'),
    });
    this.#options = options;
    this.#api = new ConversationApi(options, this.customer);
    this.#saved = savedChat(name);
    this.#visits = new Visits(name);
    this.state = {
      ...emptyTranscript,
      ...NO_WORDS,
      connection: 'connecting',
      conversation: undefined,
      isResumed: false,
      notice: undefined,
      stopped: 0,
    };
    // A page that the Back button restores has missed the storage's events.
    for (const type of ['storage', 'pageshow']) addEventListener(type, () => this.#followRestart());
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resumes the saved conversation, or starts one. A page that has named no customer has none. */
  connect(): void {
    if (this.#isWanted) return;
    this.#isWanted = true;
    if (this.customer.status === 'unsaid') this.customer.signOut();
    else if (this.customer.status === 'known') this.#resume();
  }

  unlock(token: string): void {
    this.#api.token = token;
    this.#update({ notice: undefined });
    this.#begin(this.#visit);
  }

  restart(): void {
    this.#update({ outbox: [], notice: undefined });
    if (this.customer.status === 'lost') this.customer.signOut();
    else if (this.customer.status === 'known') {
      // An author's tabs are separate trials.
      if (this.#visit && this.role === 'visitor') this.#visits.leave(this.#visit);
      this.#begin(undefined);
    }
  }

  write(text: string): void {
    this.#hasTyped = true;
    this.#update(this.state.sensitive ? { secret: text } : { input: text });
  }

  send(words: Omit<OutgoingMessage, 'id'>): void {
    const message = { ...words, id: randomId() };
    const notice = isHeld(this.state) ? this.state.notice : undefined;
    this.#update({ outbox: [...this.state.outbox, message], notice });
    this.#sender?.send(message);
  }

  /** Stops the answers to all that the server has by now. */
  stop(): void {
    const stopped = this.state.pending.at(-1)?.turn ?? this.state.answered + 1;
    this.#update({ stopped });
    void this.#sender?.stop(stopped);
  }

  #update(change: Partial<ChatState>): void {
    this.state = { ...this.state, ...change };
    if (change.outbox) this.#saved.outbox.write(change.outbox.filter(({ isSecret }) => !isSecret));
    if (change.input !== undefined) this.#saved.input.write(change.input);
    for (const listener of this.#listeners) listener();
  }

  /** A guest's conversation goes on when they sign in. Any other customer's is erased. */
  #changeCustomer(isAnother: boolean): void {
    const isOthers = ({ customer }: Visit): boolean =>
      customer !== undefined && customer !== this.customer.tag;
    const others = this.#visits.forget(isOthers);
    if (this.#visit && isOthers(this.#visit)) others.push(this.#visit);
    if (isAnother) this.#hide('connecting');
    new Map(others.map((visit) => [visit.id, visit])).forEach((visit) => this.#api.erase(visit));

    if (this.#visit) this.#reconnect();
    else if (this.#isWanted) this.#resume();
  }

  /** The saved words are shown only once it is known that they are this customer's. */
  #resume(): void {
    const { outbox, input } = this.#saved;
    this.#update({
      outbox: outbox.read() ?? this.state.outbox,
      input: input.read() ?? this.state.input,
    });
    const { own, latest } = this.#visits;
    if (this.#visits.isLeft(own)) this.#moveOn('left');
    else this.#begin(own ?? latest);
  }

  /** The tab that has started again creates the next conversation, so this one waits for that. */
  #followRestart(): void {
    const isReady = this.customer.status === 'known' && this.#visits.latest !== undefined;
    if (isReady && this.#visits.isLeft(this.#visit)) this.#moveOn('left');
  }

  /** What was meant for the old conversation, such as a yes, must not reach the next one unasked. */
  #moveOn(notice: 'expired' | 'left'): void {
    this.#update({ ...returnedToInput(this.state, this.state.outbox), notice });
    this.#visits.forget(({ id }) => id === this.#visit?.id);
    const { latest } = this.#visits;
    const isOwn = latest?.customer === undefined || latest.customer === this.customer.tag;
    this.#begin(isOwn ? latest : undefined);
  }

  /** Stops, and leaves no word of the conversation on the screen or in storage. */
  #hide(connection: ChatState['connection']): void {
    this.#abort.abort();
    this.#visit = undefined;
    this.#update({ ...emptyTranscript, ...NO_WORDS, connection, notice: undefined });
  }

  #begin(visit: Visit | undefined): void {
    if (this.#visit) this.#options.onReset?.();
    this.#saveVisit(visit);
    this.#cursor = '';
    this.#update({
      ...emptyTranscript,
      secret: '',
      stopped: 0,
      connection: 'connecting',
      conversation: visit?.id,
      isResumed: visit !== undefined,
    });
    this.#reconnect();
  }

  #reconnect(): void {
    this.#abort.abort();
    this.#abort = new AbortController();
    this.#sender = undefined;
    void this.#follow(this.#abort.signal);
  }

  #saveVisit(visit: Visit | undefined, isNew = false): void {
    this.#visit = visit;
    this.#visits.save(visit, isNew);
  }

  async #enter(signal: AbortSignal): Promise<Visit> {
    const known = this.#visit;
    const visit = { ...(known ?? (await this.#api.create(signal))), customer: this.customer.tag };
    signal.throwIfAborted();
    this.#saveVisit(visit, !known);
    if (known && this.customer.jwt) await this.#api.signIn(visit, signal);
    signal.throwIfAborted();
    this.#sender = new Sender(this.#api, visit, signal, {
      state: () => this.state,
      update: (change) => this.#update(change),
      onShutOut: (refusal) => this.#handleRefusal(refusal, true),
    });
    // The last sender may have left a notice that it waits, and this one starts afresh.
    this.#update({ conversation: visit.id, ...(isHeld(this.state) && { notice: undefined }) });
    for (const message of this.state.outbox) this.#sender.send(message);
    return visit;
  }

  async #follow(signal: AbortSignal): Promise<void> {
    let wasFound = this.#visit !== undefined;
    let visit: Visit | undefined;
    for (let failures = 0; ; failures++) {
      try {
        visit ??= await this.#enter(signal);
        await this.#api.follow(visit, this.#cursor, {
          signal,
          onOpen: () => {
            [wasFound, failures, this.#hasRenewed] = [true, 0, false];
            // The server sends a turn's drafts from their beginning.
            this.#update({ connection: 'open', drafts: [] });
          },
          onData: (event) => this.#isEvent(event) && this.#receive(event),
        });
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof RequestRefused && error.isFinal) {
          this.#handleRefusal(error, wasFound);
          return;
        }
        if (error instanceof RequestRefused && error.status === 429) {
          this.#update({ connection: 'limited' });
          await error.retryTime();
          await backOff(failures);
          continue;
        }
        if (await this.#api.refusesOrigin(error, signal)) {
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

  #receive(event: WireEvent<Stored> & WireEvent<StoredEvent>): void {
    if ('cursor' in event) this.#cursor = event.cursor;
    const wire: WireEvent<StoredEvent> = event;
    if (wire.type === 'reset') this.#reset(wire.turn);
    const { outbox, input, secret, sensitive } = this.state;
    const transcript = withEvent(this.state, wire);
    this.#update({
      ...transcript,
      ...(wire.type === 'user' && { outbox: outbox.filter(({ id }) => id !== wire.id) }),
      // Someone who expects the question may have begun to answer it.
      ...(transcript.sensitive && !sensitive && this.#hasTyped && { secret: input, input: '' }),
      ...(!transcript.sensitive && secret !== '' && { secret: '' }),
    });
    this.#options.onEvent?.(event);
  }

  /** A reload brings the same event again, and then the unsent words are the new customer's. */
  #reset(turn: number): void {
    this.#options.onReset?.();
    if (!this.#visit || turn <= (this.#visit.resetAt ?? 0)) return;
    this.#saveVisit({ ...this.#visit, resetAt: turn });
    this.#update(NO_WORDS);
  }

  #handleRefusal({ status, code, message }: RequestRefused, wasFound: boolean): void {
    if (code === 'jwt_expired') {
      this.#abort.abort();
      if (this.#hasRenewed) this.customer.lose();
      else this.customer.renew();
      this.#hasRenewed = this.customer.status === 'awaited';
    } else if (code === 'jwt_invalid') {
      console.error(`Troupe: ${message}`);
      this.#hide('closed');
    } else if ((status === 401 || status === 403) && !this.#visit?.token) {
      this.#update({ connection: 'locked', notice: this.#api.token ? 'wrong-token' : undefined });
    } else if (wasFound && (status === 401 || code === 'unknown_conversation')) {
      this.#moveOn('expired');
    } else {
      this.#update({ connection: 'closed' });
    }
  }
}
