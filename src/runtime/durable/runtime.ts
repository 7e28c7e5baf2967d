import { setTimeout as sleep } from 'node:timers/promises';
import type { State } from '../../engine/state.ts';
import type {
  AcceptResult,
  AnsweredTurn,
  ConversationKey,
  JobHandlers,
  Store,
  StoredConversation,
  StoredMessage,
} from '../../store/store.ts';
import { Feed, type TurnUpdate } from './feed.ts';
import { Transcripts } from './transcripts.ts';
import { Worker, type WorkerOptions } from './worker.ts';

export interface DurableRuntimeOptions extends WorkerOptions {
  /** It takes over abandoned turns only while fewer than this are at work. */
  mostInFlight?: number;
}

/** Stored conversations, as one process of many runs them. A message that it accepts is answered once. */
export class DurableRuntime {
  readonly store: Store;
  readonly #options: DurableRuntimeOptions;
  readonly #feed: Feed;
  readonly #transcripts: Transcripts;
  readonly #worker: Worker;
  readonly #unwatch: () => void;
  #isDraining = false;

  constructor(store: Store, options: DurableRuntimeOptions) {
    this.store = store;
    this.#options = options;
    this.#feed = new Feed(store);
    this.#transcripts = new Transcripts(store);
    this.#worker = new Worker(store, this.#feed, this.#transcripts, options);
    this.#unwatch = store.watch((news) => {
      if (news.kind === 'unknown') this.#feed.publishToAll({ kind: 'changed' });
      else if (news.kind !== 'deployed') this.#feed.publish(news.key, { kind: 'changed' });
    });
  }

  /** How many conversations have a turn at work in this process. */
  get inFlight(): number {
    return this.#worker.inFlight;
  }

  /** Starts on timers, deliveries and the turns that dead processes have left. */
  work(deliver: JobHandlers['deliver']): Promise<void> {
    return this.store.startJobs({
      deliver,
      timer: (key, at) => this.ring(key, at).then(() => undefined),
      recover: () => this.#recover(),
    });
  }

  /** Once this resolves to a turn, the message is safe. */
  async accept(
    key: ConversationKey,
    message: StoredMessage,
    mostWaiting?: number,
  ): Promise<AcceptResult> {
    const acceptance = await this.store.accept(key, message, mostWaiting);
    if ('turn' in acceptance) this.resume(key);
    return acceptance;
  }

  /** Queues the turn of a timer that is due, and gives its number, unless it has been cancelled. */
  async ring(key: ConversationKey, at: number): Promise<number | undefined> {
    const conversation = await this.store.get(key);
    if (conversation?.state.timer?.at !== at) return undefined;
    const id = `troupe:timer:${conversation.state.id}:${at}`;
    const acceptance = await this.accept(key, { id, input: { kind: 'timer' }, due: at });
    return 'turn' in acceptance ? acceptance.turn : undefined;
  }

  /** Answers whatever waits in a conversation, unless a live process is at it. */
  resume(key: ConversationKey): void {
    if (!this.#isDraining) this.#worker.wake(key);
  }

  /** Ends the conversation's turn as `interrupted`, if it is at work in this process. */
  interrupt(key: ConversationKey): void {
    this.#worker.interrupt(key);
  }

  follow(key: ConversationKey, after: number, signal: AbortSignal): AsyncGenerator<TurnUpdate> {
    return this.#feed.follow(key, after, signal);
  }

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

  /** The conversation's state, with its transcript. */
  stateOf(conversation: StoredConversation): Promise<State> {
    return this.#transcripts.stateOf(conversation);
  }

  async delete(key: ConversationKey): Promise<boolean> {
    const existed = await this.store.delete(key);
    this.#worker.interrupt(key);
    this.#feed.publish(key, { kind: 'changed' });
    return existed;
  }

  /** Takes on no more, and gives the turns at work this long. The rest are left to other processes. */
  async drain(ms: number): Promise<void> {
    this.#isDraining = true;
    const finished = new AbortController();
    await Promise.race([this.#worker.idle(), sleep(ms, undefined, { signal: finished.signal })]);
    finished.abort();
    await this.#worker.stop();
    this.#unwatch();
  }

  async #recover(): Promise<void> {
    const { bots, mostInFlight = Infinity } = this.#options;
    const room = Math.min(mostInFlight - this.inFlight, 1000);
    if (room <= 0 || this.#isDraining) return;
    for (const key of await this.store.abandoned([...bots.keys()], room)) this.resume(key);
  }
}
