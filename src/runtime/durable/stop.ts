import { TurnTimeout } from '../../engine/errors.ts';
import type { Ports, ToolCall, ToolOutcome } from '../../engine/ports.ts';
import { isUserInput } from '../../engine/turn.ts';
import type { Lease, StoredMessage } from '../../store/store.ts';
import { forwardAbort, MAX_TIMER_MS } from '../../system/async.ts';
import type { LoadedBot } from '../ports.ts';

/**
 * Ends one attempt at a turn early, when someone stops it or its time is up. Neither cuts short a
 * tool that may be having its effect, so the turn can always say what went through.
 */
export class TurnStop {
  readonly #controller = new AbortController();
  readonly #message: StoredMessage;
  /** Ends tools too: the process is stopping, the conversation is gone, or the host says so. */
  #interruption = new AbortController().signal;
  #isRequested = false;
  /** Earlier attempts have called tools. Until this one has caught up, it could not tell of them. */
  #isReplaying: boolean;
  #seconds: number;
  #spentMs = 0;
  #runningTools = 0;
  #clock: { since: number; timer: NodeJS.Timeout } | undefined;
  #isTimed = false;

  constructor({ message, journal }: Lease, seconds = Infinity) {
    this.#message = message;
    this.#seconds = seconds;
    this.#isReplaying = Object.values(journal).some(({ kind }) => kind === 'tool');
    if (journal.stop) this.request();
  }

  /** The signal for the engine. It aborts with `interruption` too. */
  signalWith(interruption: AbortSignal): AbortSignal {
    this.#interruption = interruption;
    forwardAbort(interruption, this.#controller);
    return this.#controller.signal;
  }

  request(): void {
    // Stopping any other input would lose what an operator or another system has sent.
    this.#isRequested = isUserInput(this.#message.input);
    if (this.#isRequested && !this.#isReplaying) this.#controller.abort();
  }

  /** Slow work that reports its progress, such as a first index build, has not hung. */
  restartClock(): void {
    this.#adjustClock(() => (this.#spentMs = 0));
  }

  /** Runs `work` against the clock. */
  async watch<T>(work: () => Promise<T>): Promise<T> {
    this.#adjustClock(() => (this.#isTimed = this.#seconds < Infinity));
    try {
      return await work();
    } finally {
      this.#adjustClock(() => (this.#isTimed = false));
    }
  }

  /** They go under the journal, so each call of them is new. */
  portsOf({ bot, ports }: LoadedBot): Ports {
    return {
      ...ports,
      model: (choice) => {
        const model = ports.model(choice);
        if (!model) return undefined;
        return {
          understands: model.understands,
          asSent: model.asSent?.bind(model),
          complete: (request, call) => {
            this.#catchUp();
            call.signal.throwIfAborted();
            this.#allow(choice?.timeout ?? 0);
            return model.complete(request, call);
          },
        };
      },
      knowledge: {
        search: (...parts) => {
          this.#catchUp();
          return ports.knowledge.search(...parts);
        },
      },
      tools: {
        isTrusted: (tool, args) => ports.tools.isTrusted(tool, args),
        call: (tool, args, call) =>
          this.#callTool(call, bot.tools.get(tool)?.readonly === true, (guarded) =>
            ports.tools.call(tool, args, guarded),
          ),
      },
    };
  }

  #catchUp(): void {
    this.#isReplaying = false;
    if (this.#isRequested) this.#controller.abort();
  }

  /** An author who gives a model longer than the turn has means it. */
  #allow(seconds: number): void {
    if (seconds > this.#seconds) this.#adjustClock(() => (this.#seconds = seconds));
  }

  /** A running tool has the bot's `limits`, so the clock stands still meanwhile. */
  async #callTool(
    call: ToolCall,
    isReadonly: boolean,
    run: (call: ToolCall) => Promise<ToolOutcome>,
  ): Promise<ToolOutcome> {
    this.#catchUp();
    const own = new AbortController();
    let unlink = forwardAbort(call.signal, own);
    let started = 0;
    const beforeEffect = async (): Promise<void> => {
      own.signal.throwIfAborted();
      if (!isReadonly) {
        unlink();
        unlink = forwardAbort(this.#interruption, own);
      }
      started += 1;
      this.#adjustClock(() => (this.#runningTools += 1));
      await call.beforeEffect?.();
    };
    try {
      return await run({ ...call, signal: own.signal, beforeEffect });
    } finally {
      unlink();
      this.#adjustClock(() => (this.#runningTools -= started));
    }
  }

  /** Stops the clock, makes the change, and starts the clock again if it should run. */
  #adjustClock(change: () => unknown): void {
    const now = performance.now();
    if (this.#clock) this.#spentMs += now - this.#clock.since;
    clearTimeout(this.#clock?.timer);
    this.#clock = undefined;
    change();
    if (!this.#isTimed || this.#runningTools > 0) return;
    const text = `The turn was stopped after ${this.#seconds} s. Look for a model that hangs, or raise --turn-timeout.`;
    const left = Math.min(this.#seconds * 1000 - this.#spentMs, MAX_TIMER_MS);
    const expire = (): void => this.#controller.abort(new TurnTimeout(text));
    this.#clock = { since: now, timer: setTimeout(expire, Math.max(left, 0)) };
  }
}
