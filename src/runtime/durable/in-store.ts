import { randomUUID } from 'node:crypto';
import type { State } from '../../engine/state.ts';
import type { Input } from '../../engine/turn.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { ConversationKey, Store } from '../../store/store.ts';
import { alarmFor } from '../alarm.ts';
import type { ConversationBackend, Listener } from '../conversation.ts';
import { UsageError } from '../errors.ts';
import { initialState } from '../initial-state.ts';
import type { TurnOptions } from '../options.ts';
import type { LoadedBot } from '../ports.ts';
import { isKept } from './attempt.ts';
import { DurableRuntime } from './runtime.ts';

const RETRY_MS = 500;

/** One stored conversation, for a process that runs no other: the terminal chat. */
export class InStore implements ConversationBackend {
  state: State;
  bot: CompiledBot;
  announce: Listener = () => undefined;
  readonly #key: ConversationKey;
  readonly #bots = new Map<string, LoadedBot>();
  readonly #host: DurableRuntime;
  readonly #ended = new AbortController();
  /** The last turn that its listeners have heard to its end. */
  #heard = 0;
  #lastTurn: Promise<unknown> = Promise.resolve();
  #alarm: NodeJS.Timeout | undefined;

  /** Creates the conversation if the store lacks it. */
  static async open(store: Store, id: string, hosted: LoadedBot, trace: boolean): Promise<InStore> {
    const kept = new InStore(store, { bot: hosted.bot.name, id }, hosted, trace);
    await store.create(kept.#key, { state: kept.state });
    kept.#heard = await kept.#read();
    return kept;
  }

  private constructor(store: Store, key: ConversationKey, hosted: LoadedBot, trace: boolean) {
    this.#key = key;
    this.bot = hosted.bot;
    this.state = initialState(hosted.bot, {});
    this.#bots.set(key.bot, hosted);
    const warn = (text: string): void => this.announce({ type: 'warning', text });
    this.#host = new DurableRuntime(store, { bots: this.#bots, trace, warn });
  }

  /** The next turn runs on this bot. */
  use(hosted: LoadedBot): void {
    this.bot = hosted.bot;
    this.#bots.set(this.#key.bot, hosted);
  }

  play(input: Input, { system, signal }: TurnOptions, emit: Listener): Promise<void> {
    return this.#inOrder(async () => {
      const acceptance = await this.#host.accept(this.#key, { id: randomUUID(), input, system });
      if (!('turn' in acceptance)) throw this.#gone();
      await this.#hear(acceptance.turn, emit, signal);
    });
  }

  settled(): Promise<void> {
    return Promise.resolve();
  }

  /** It outlives each bot that is loaded for it, so only `end` ends it. */
  close(): void {
    // Nothing of it belongs to one `Conversation`.
  }

  async end(): Promise<void> {
    clearTimeout(this.#alarm);
    this.#ended.abort();
    await this.#host.drain(0);
  }

  #inOrder(work: () => Promise<void>): Promise<void> {
    clearTimeout(this.#alarm);
    const done = this.#lastTurn.then(work).finally(() => this.#setAlarm());
    this.#lastTurn = done.catch(() => undefined);
    return done;
  }

  /** Passes on the turns up to this one: any that a crash left, or another process ran, come first. */
  async #hear(last: number, emit: Listener, signal?: AbortSignal): Promise<void> {
    const interrupt = (): void => this.#host.interrupt(this.#key);
    signal?.addEventListener('abort', interrupt);
    // A dead process's claim takes a few seconds to lapse.
    const retry = setInterval(() => this.#host.resume(this.#key), RETRY_MS);
    let passedOn = 0;
    try {
      for await (const update of this.#host.follow(this.#key, this.#heard, this.#ended.signal)) {
        if (update.kind === 'live') {
          if (signal?.aborted) interrupt();
          // An earlier turn's message is known only with its answer, and must be told first.
          if (update.turn < last) continue;
          if (isKept(update.event)) passedOn += 1;
          emit(update.event);
          continue;
        }
        await this.#read();
        this.#heard = update.turn;
        const { input } = update.message;
        if (update.turn < last && input.kind === 'message') {
          const text = `First, the answer to ${JSON.stringify(input.text)}, which was cut short or sent from elsewhere.`;
          emit({ type: 'warning', text });
        }
        update.events.slice(passedOn).forEach((event) => emit(event));
        passedOn = 0;
        if (update.turn >= last) return;
      }
      if (!this.#ended.signal.aborted) throw this.#gone();
    } finally {
      clearInterval(retry);
      signal?.removeEventListener('abort', interrupt);
    }
  }

  /** Resolves to the number of its last answered turn. */
  async #read(): Promise<number> {
    const stored = await this.#host.store.get(this.#key);
    if (!stored) throw this.#gone();
    this.state = await this.#host.stateOf(stored);
    return stored.answered;
  }

  #setAlarm(): void {
    clearTimeout(this.#alarm);
    if (this.#ended.signal.aborted) return;
    this.#alarm = alarmFor(this.state, (at) => {
      this.#inOrder(async () => {
        const turn = await this.#host.ring(this.#key, at);
        if (turn !== undefined && turn > this.#heard) await this.#hear(turn, this.announce);
        // Whether it failed or was cancelled elsewhere, it must not ring again and again.
        if (this.state.timer?.at === at) this.state = { ...this.state, timer: undefined };
      }).catch((error: unknown) => this.announce({ type: 'warning', text: String(error) }));
    });
  }

  #gone(): UsageError {
    return new UsageError(`The conversation "${this.#key.id}" has been deleted, or has expired.`);
  }
}
