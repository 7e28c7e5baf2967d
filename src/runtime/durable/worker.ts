import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOfError } from '../../diagnostics/thrown.ts';
import type { TurnEvent } from '../../engine/events.ts';
import { LeaseLost } from '../../store/errors.ts';
import type { ConversationKey, Lease, Store } from '../../store/store.ts';
import type { LoadedBot } from '../ports.ts';
import { withEither } from '../signals.ts';
import { attempt } from './attempt.ts';
import { keyToString, type Feed } from './feed.ts';
import { Journal } from './journal.ts';
import { retryWhileUnavailable } from './retry.ts';
import { StoredSummaries } from './summaries.ts';
import type { Transcripts } from './transcripts.ts';

export interface WorkerOptions {
  /** By name. A turn uses the bot that is there when it starts. */
  bots: ReadonlyMap<string, LoadedBot>;
  /** Adds `prompt` and `step` events, and keeps them. */
  trace?: boolean;
  observe?: (claim: Lease) => TurnObserver;
  /** For trouble that no caller is waiting to hear of. */
  warn: (message: string, key: ConversationKey) => void;
}

/** Hears of one attempt at a turn. */
export interface TurnObserver {
  /** `end` comes only if the turn has been committed. */
  event(event: TurnEvent): void;
  close(): void;
}

interface Run {
  done: Promise<void>;
  /** A message has come since it last looked. */
  isWoken: boolean;
  interrupt?: AbortController;
}

/** Runs this process's share of the turns: one at a time in each conversation, in order. */
export class Worker {
  readonly #store: Store;
  readonly #feed: Feed;
  readonly #transcripts: Transcripts;
  readonly #options: WorkerOptions;
  readonly #summaries: StoredSummaries;
  readonly #runs = new Map<string, Run>();
  readonly #stopping = new AbortController();

  constructor(store: Store, feed: Feed, transcripts: Transcripts, options: WorkerOptions) {
    this.#store = store;
    this.#feed = feed;
    this.#transcripts = transcripts;
    this.#options = options;
    this.#summaries = new StoredSummaries(store, this.#stopping.signal);
    setMaxListeners(0, this.#stopping.signal);
  }

  get inFlight(): number {
    return this.#runs.size;
  }

  /** Answers all that waits in a conversation, unless another process is at it. */
  wake(key: ConversationKey): void {
    const name = keyToString(key);
    const running = this.#runs.get(name);
    if (running) running.isWoken = true;
    if (running || this.#stopping.signal.aborted) return;
    const run: Run = { done: Promise.resolve(), isWoken: true };
    this.#runs.set(name, run);
    run.done = this.#answerAll({ bot: key.bot, id: key.id }, run);
  }

  interrupt(key: ConversationKey): void {
    this.#runs.get(keyToString(key))?.interrupt?.abort();
  }

  async idle(): Promise<void> {
    while (this.#runs.size > 0) await Promise.all([...this.#runs.values()].map(({ done }) => done));
  }

  /** Leaves the turns at work unanswered, for another process to finish. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.idle();
  }

  async #answerAll(key: ConversationKey, run: Run): Promise<void> {
    const { signal } = this.#stopping;
    while (run.isWoken && !signal.aborted) {
      run.isWoken = false;
      try {
        const hosted = this.#options.bots.get(key.bot);
        const claim =
          hosted && (await retryWhileUnavailable(() => this.#store.acquire(key), signal));
        // The bot may have been replaced, and closed, while the claim was on its way.
        const newest = this.#options.bots.get(key.bot) ?? hosted;
        if (claim && newest && (await this.#answer(key, claim, newest, run))) run.isWoken = true;
      } catch (error) {
        if (this.#stopping.signal.aborted) break;
        this.#options.warn(messageOfError(error), key);
        // The claim may still be ours, and then no one else would come for the turn.
        if (!(error instanceof LeaseLost)) await pause(signal);
        run.isWoken = true;
        this.#feed.publish(key, { kind: 'changed' });
      }
    }
    this.#runs.delete(keyToString(key));
  }

  /** Resolves to whether more turns wait. */
  async #answer(key: ConversationKey, claim: Lease, hosted: LoadedBot, run: Run): Promise<boolean> {
    const { signal: stopping } = this.#stopping;
    const { turn, message, acceptedAt, attempts, conversation } = claim;
    const journal = new Journal(claim.journal, (notes) =>
      retryWhileUnavailable(() => this.#store.writeJournal(claim, notes), stopping),
    );
    const observer = this.#options.observe?.(claim);
    const emit = (event: TurnEvent): void => {
      observer?.event(event);
      this.#feed.publish(conversation, { kind: 'live', turn, attempt: attempts, event });
    };
    const interrupt = (run.interrupt = new AbortController());
    try {
      const stored = await retryWhileUnavailable(
        () => this.#transcripts.stateOf(conversation),
        stopping,
      );
      const trace = this.#options.trace ?? false;
      const { state, events } = await withEither(interrupt.signal, stopping, (signal) =>
        attempt(claim, stored, { hosted, journal, trace, emit, stopping, signal }),
      );
      const { hasMore } = await retryWhileUnavailable(
        () => this.#store.commit(claim, { state, events }),
        stopping,
      );
      for (const end of events.slice(-1)) observer?.event(end);
      this.#feed.publish(conversation, { kind: 'answered', turn, message, acceptedAt, events });
      this.#summaries.write(state, hosted).then(
        (warnings) => warnings.forEach((warning) => this.#options.warn(warning, key)),
        (error: unknown) => this.#options.warn(`A summary was not kept. ${String(error)}`, key),
      );
      return hasMore;
    } finally {
      this.#feed.forgetLive(key);
      observer?.close();
    }
  }
}

function pause(signal: AbortSignal): Promise<void> {
  return sleep(5000, undefined, { signal }).catch(() => undefined);
}
