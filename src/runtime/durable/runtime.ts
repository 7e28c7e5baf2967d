import { randomUUID } from 'node:crypto';
import { EventEmitter, setMaxListeners } from 'node:events';
import type { State } from '../../engine/state.ts';
import { connectStore, type ConnectOptions } from '../../store/open.ts';
import type {
  AcceptResult,
  AnsweredTurn,
  ConversationKey,
  JobHandlers,
  NewConversation,
  Store,
  StoredConversation,
  StoredMessage,
} from '../../store/store.ts';
import { waitAtMost } from '../../system/async.ts';
import { Conversation } from '../conversation.ts';
import { isStale, timerRequest } from '../driver.ts';
import { UsageError } from '../errors.ts';
import { changesSession, initialState } from '../initial-state.ts';
import type { ConversationOptions } from '../options.ts';
import type { LoadedBot } from '../ports.ts';
import type {
  ConversationFilter,
  ConversationInfo,
  ConversationRef,
  DurableStore,
  StoredConversationOptions,
} from '../store.ts';
import { checkId, StoredBackend, type BackendOptions, type ConversationAccess } from './backend.ts';
import { Feed, keyToString } from './feed.ts';
import { sealMessage } from './intake.ts';
import { listAll } from './listing.ts';
import { ConversationReader, type ExportedConversation } from './reader.ts';
import { Worker, type WorkerOptions } from './worker.ts';

const DRAIN_SECONDS = 25;

export interface DurableRuntimeOptions extends WorkerOptions {
  /** It takes over abandoned turns only while fewer than this many are running. */
  maxInFlight?: number;
}

export type CreateOptions = Omit<ConversationOptions, 'trace'> & Omit<NewConversation, 'state'>;

/**
 * One process's access to a store. A message that it accepts is answered exactly once. A program
 * gets it from `openStore`, as a `DurableStore`. Troupe's server and commands use all of it.
 */
export class DurableRuntime implements DurableStore {
  readonly store: Store;
  readonly #options: DurableRuntimeOptions;
  readonly #feed: Feed;
  readonly #reader: ConversationReader;
  readonly #worker: Worker;
  readonly #unwatch: () => void;
  readonly #closed = new AbortController();
  /** The `send` calls that wait for their answers. */
  readonly #sends = new Set<Promise<void>>();
  /** Background failures, for a conversation's subscribers. The event's name is its key. */
  readonly #warnings = new EventEmitter().setMaxListeners(0);
  #closing: Promise<void> | undefined;
  #isDraining = false;

  /** It runs only the turns that it is asked for, until `startJobs` is called. */
  static async open(
    location: string,
    options: Partial<DurableRuntimeOptions> & ConnectOptions = {},
  ): Promise<DurableRuntime> {
    const { bots = new Map(), warn = warnProcess } = options;
    return new DurableRuntime(await connectStore(location, options), { ...options, bots, warn });
  }

  constructor(store: Store, options: DurableRuntimeOptions) {
    this.store = store;
    this.#options = options;
    this.#feed = new Feed(store);
    this.#reader = new ConversationReader(store);
    this.#worker = new Worker(store, this.#feed, this.#reader, {
      ...options,
      warn: (text, key) => {
        options.warn(text, key);
        this.#warnings.emit(keyToString(key), text);
      },
    });
    this.#unwatch = store.watch((change) => {
      if (change.kind === 'unknown') this.#feed.publishToAll({ kind: 'changed' });
      else if (change.kind !== 'deployed') this.#feed.publish(change.key, { kind: 'changed' });
      if (change.kind === 'unknown') this.#worker.checkStops();
      if (change.kind === 'stopped') this.#worker.checkStops(change.key);
    });
    setMaxListeners(0, this.#closed.signal);
  }

  /** How many conversations have a turn running in this process. */
  get inFlight(): number {
    return this.#worker.inFlight;
  }

  /** Starts firing timers, delivering replies, and finishing the turns that dead processes left. */
  startJobs(deliver?: JobHandlers['deliver']): Promise<void> {
    return this.store.startJobs({
      deliver,
      timer: (key, at) => this.fireTimer(key, at).then(() => undefined),
      recover: () => this.#recover(),
    });
  }

  async conversation(
    { bot, id, state, agent, args, session, language, expiresAfter }: StoredConversationOptions,
    backendOptions: BackendOptions = {},
  ): Promise<Conversation> {
    this.#checkOpen();
    this.#botNamed(bot);
    if (expiresAfter !== undefined && !(Number.isInteger(expiresAfter) && expiresAfter >= 1)) {
      throw new UsageError('`expiresAfter` must be a whole number of seconds, 1 or more.');
    }
    const access = this.#accessTo({ bot, id });
    let snapshot = typeof id === 'string' ? await access.read() : undefined;
    // It repeats only if someone deletes the conversation as soon as it is created.
    while (!snapshot) {
      checkId(id, "A conversation's id");
      await this.create(access.key, {
        state,
        agent,
        args,
        session,
        language,
        idleSeconds: expiresAfter,
      });
      snapshot = await access.read();
    }
    const conversation = new Conversation(new StoredBackend(access, snapshot, backendOptions));
    // Whoever opens it as another customer must not get the last one's.
    if (session && changesSession(this.#botNamed(bot).bot, snapshot.state, session))
      await conversation.setSession(session);
    return conversation;
  }

  /** Resolves to false, and changes nothing, if the conversation exists. */
  async create(key: ConversationKey, options: CreateOptions): Promise<boolean> {
    const { state, agent, args, session, language, ...rest } = options;
    const { bot, ports } = this.#botNamed(key.bot);
    const initial = initialState(bot, { state, agent, args, session, language }, ports.vault);
    // A saved state may be used twice, and the store needs a new id each time.
    return this.store.create(key, { ...rest, state: { ...initial, id: randomUUID() } });
  }

  list(filter: ConversationFilter = {}): AsyncGenerator<ConversationInfo> {
    return listAll(this.store, filter, this.#options.bots, () => this.#checkOpen());
  }

  async delete(key: ConversationKey): Promise<boolean> {
    this.#checkOpen();
    if (typeof key.bot !== 'string' || typeof key.id !== 'string') {
      throw new UsageError("Name the conversation as { bot, id }, with the bot's name.");
    }
    const existed = await this.store.delete(key);
    this.#worker.interrupt(key);
    this.#feed.publish(key, { kind: 'changed' });
    return existed;
  }

  /** Every input enters the store here. Once this resolves with a turn, the message is safe. */
  async accept(
    key: ConversationKey,
    message: StoredMessage,
    maxWaiting?: number,
  ): Promise<AcceptResult> {
    const loaded = this.#options.bots.get(key.bot);
    const result = await this.store.accept(
      key,
      loaded ? sealMessage(loaded, message) : message,
      maxWaiting,
    );
    if ('turn' in result) this.#resume(key);
    return result;
  }

  /** Stops the unanswered messages up to this turn, in whichever process they run. */
  async stop(key: ConversationKey, last: number): Promise<void> {
    await this.store.stop(key, last);
    this.#worker.checkStops(key);
  }

  readonly follow: Feed['follow'] = (...parts) => this.#feed.follow(...parts);

  /** Undefined if the signal aborts first, or the conversation is deleted. */
  async answer(
    key: ConversationKey,
    turn: number,
    signal: AbortSignal,
  ): Promise<AnsweredTurn | undefined> {
    for await (const update of this.follow(key, turn - 1, signal)) {
      if (update.kind === 'answered') return update;
    }
    return undefined;
  }

  stateOf(conversation: StoredConversation): Promise<State> {
    return this.#reader.stateOf(conversation);
  }

  export(key: ConversationKey): Promise<ExportedConversation | undefined> {
    return this.#reader.export(key);
  }

  /** Starts no more turns, and gives the running ones this long. Other processes finish the rest. */
  async drain(ms: number): Promise<void> {
    this.#isDraining = true;
    await waitAtMost(ms, this.#worker.idle());
    await this.#worker.stop();
    this.#unwatch();
  }

  async close({ drain = DRAIN_SECONDS } = {}): Promise<void> {
    if (!(drain >= 0)) throw new UsageError('`drain` must be a number of seconds, 0 or more.');
    await (this.#closing ??= this.#close(Date.now() + drain * 1000));
  }

  async #close(deadline: number): Promise<void> {
    await waitAtMost(deadline - Date.now(), Promise.allSettled(this.#sends));
    await this.drain(deadline - Date.now());
    this.#closed.abort();
    await this.store.close();
  }

  #accessTo(key: ConversationKey): ConversationAccess {
    return {
      key,
      closed: this.#closed.signal,
      bot: () => this.#botNamed(key.bot),
      read: async () => {
        const stored = await this.store.get(key);
        return stored && { state: await this.stateOf(stored), answered: stored.answered };
      },
      accept: async (message) => turnOf(await this.accept(key, message)),
      fireTimer: (due) => this.fireTimer(key, due),
      interruptOn: (messageId, signal) => this.#worker.interruptOn(key, messageId, signal),
      follow: (after, signal) => this.follow(key, after, signal),
      onWarning: (listener) => {
        this.#warnings.on(keyToString(key), listener);
        return () => this.#warnings.off(keyToString(key), listener);
      },
      resume: () => this.#resume(key),
      settled: (state) => this.#worker.settled(state),
      track: async (send) => {
        this.#checkOpen();
        const sending = send();
        this.#sends.add(sending);
        await sending.finally(() => this.#sends.delete(sending));
      },
    };
  }

  /** Resolves to the timer's turn. Its id makes that one turn, however many processes fire it. */
  async fireTimer(key: ConversationKey, due: number): Promise<number | undefined> {
    const request = timerRequest(due);
    const state = (await this.store.get(key))?.state;
    if (!state || isStale(request, state)) return undefined;
    if (state.timer?.at === due) request.isSilence = true;
    return turnOf(await this.accept(key, { id: `troupe:timer:${state.id}:${due}`, ...request }));
  }

  /** Answers the conversation's waiting turns, unless a live process is doing so. */
  #resume(key: ConversationKey): void {
    if (!this.#isDraining) this.#worker.wake(key);
  }

  async #recover(): Promise<void> {
    const { bots, maxInFlight = Infinity } = this.#options;
    const room = Math.min(maxInFlight - this.inFlight, 1000);
    if (room <= 0 || this.#isDraining) return;
    const names = [...bots].filter(([, { closed }]) => !closed?.aborted).map(([name]) => name);
    for (const key of await this.store.abandoned(names, room)) this.#resume(key);
  }

  #botNamed(name: string): LoadedBot {
    const loaded = this.#options.bots.get(name);
    if (loaded) return loaded;
    const names = [...this.#options.bots.keys()].map((each) => `"${each}"`).join(', ') || 'none';
    throw new UsageError(
      `\`bot\` must be the name of one of the \`bots\` given to \`openStore\`. It has ${names}.`,
    );
  }

  #checkOpen(): void {
    if (this.#closing) throw new UsageError('The store is closed. Open it again with `openStore`.');
  }
}

function turnOf(result: AcceptResult): number | undefined {
  return 'turn' in result ? result.turn : undefined;
}

function warnProcess(text: string, { bot, id }: ConversationRef): void {
  process.emitWarning(`${text} (conversation ${JSON.stringify(id)} of ${bot})`, 'TroupeWarning');
}
