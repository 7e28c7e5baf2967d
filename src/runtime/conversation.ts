import { argsOf } from '../engine/args.ts';
import type { TurnEvent } from '../engine/events.ts';
import { runTurn, type Input } from '../engine/run-turn.ts';
import type { State } from '../engine/state.ts';
import type { TurnSetting } from '../engine/turn.ts';
import type { JsonObject } from '../spec/json.ts';
import { UsageError } from './errors.ts';
import type { SendOptions, StartOptions, TurnOptions } from './options.ts';
import { Summariser } from './summariser.ts';
import { startTurn, type Turn } from './turn.ts';

type Setting = Pick<TurnSetting, 'bot' | 'ports' | 'trace'>;
type Listener = (event: TurnEvent) => void;

const LONGEST_TIMEOUT = 2 ** 31 - 1;

/** One user's conversation with a bot. Its turns run one after another, in the order sent. */
export class Conversation {
  readonly #setting: Setting;
  readonly #botClosed: AbortSignal;
  readonly #listeners = new Set<Listener>();
  readonly #summariser: Summariser;
  #state: State;
  #lastTurn: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(setting: Setting, state: State, botClosed: AbortSignal) {
    this.#setting = setting;
    this.#state = state;
    this.#botClosed = botClosed;
    this.#summariser = new Summariser(botClosed, () => {
      this.#state = this.#summariser.addTo(this.#state);
    });
    this.#armTimer();
  }

  /** Plain JSON, which no later turn changes. `bot.conversation({ state })` goes on from it. */
  get state(): State {
    return this.#state;
  }

  /** The args of each agent that has any. */
  get args(): Record<string, JsonObject> {
    const agents = [...this.#setting.bot.agents.values()].filter(({ args }) => args.length > 0);
    return Object.fromEntries(agents.map((agent) => [agent.name, argsOf(this.#state, agent)]));
  }

  get messages(): { role: 'user' | 'bot'; agent?: string; text: string }[] {
    return this.#state.transcript
      .filter((entry) => entry.kind === 'user' || entry.kind === 'bot')
      .map((entry) => ({
        role: entry.kind,
        ...(entry.kind === 'bot' && { agent: entry.agent }),
        text: entry.text,
      }));
  }

  /** Lets the bot open the conversation. Sending a message does that too, where it is needed. */
  start(options: StartOptions = {}): Turn {
    return this.#play({ kind: 'start', listen: options.listen ?? false }, options);
  }

  send(text: string, options: SendOptions = {}): Turn {
    const { images = [] } = options;
    if (typeof text !== 'string' || (text.trim() === '' && images.length === 0)) {
      throw new UsageError('A message needs some text, or an image.');
    }
    if (!images.every((image) => /^(?:https?:\/\/|data:image\/)/.test(image))) {
      throw new UsageError('An image must be an https: URL, or a data: URL of an image type.');
    }
    if (text.trim() === '/init') return this.start(options);
    return this.#play({ kind: 'message', text, images }, options);
  }

  /** Hears every event of every turn, those that a timer starts too. Returns the way to stop. */
  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resolves once the summaries that are being written are in its state, or have failed. */
  settled(): Promise<void> {
    return this.#summariser.settled();
  }

  /** Stops its timers and summaries. Its state stays readable. */
  close(): void {
    this.#isClosed = true;
    this.#summariser.stop();
    clearTimeout(this.#timer);
  }

  #play(input: Input, { system, model, maxSteps, signal }: TurnOptions): Turn {
    if (maxSteps !== undefined && !(Number.isInteger(maxSteps) && maxSteps >= 1)) {
      throw new UsageError('`maxSteps` must be a whole number, 1 or more.');
    }
    clearTimeout(this.#timer);
    return startTurn((publish) => {
      const played = this.#lastTurn.then(async () => {
        clearTimeout(this.#timer);
        const announce = (event: TurnEvent): void => {
          publish(event);
          // A listener's fault is its own, and must not cut the turn short.
          for (const listener of this.#listeners) queueMicrotask(() => listener(event));
        };
        const ends: TurnEvent[] = [];
        const before = this.#state;
        this.#summariser.takeEvents().forEach(announce);
        const after = await withEither(signal, this.#botClosed, (either) =>
          runTurn(before, input, {
            ...this.#setting,
            system,
            model,
            maxSteps,
            signal: either,
            emit: (event) => (event.type === 'end' ? ends.push(event) : announce(event)),
          }),
        );
        this.#state = this.#summariser.addTo(after);
        // Whoever hears of the end finds the new state in place.
        ends.forEach(announce);
        if (!this.#isClosed) this.#summariser.start(this.#state, { ...this.#setting, model });
        if (input.kind !== 'timer' || after !== before) this.#armTimer();
      });
      this.#lastTurn = played.catch(() => undefined);
      return played;
    });
  }

  #armTimer(): void {
    const { timer } = this.#state;
    if (!timer || this.#isClosed) return;
    const fire = (): void => {
      if (!this.#botClosed.aborted) void this.#play({ kind: 'timer' }, {});
    };
    this.#timer = setTimeout(fire, Math.min(Math.max(timer.at - Date.now(), 0), LONGEST_TIMEOUT));
    this.#timer.unref();
  }
}

/** Not `AbortSignal.any`, which on Node 20 holds every signal made from a lasting one. */
async function withEither<T>(
  one: AbortSignal | undefined,
  other: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const either = new AbortController();
  const abort = (): void => either.abort();
  const signals = one ? [one, other] : [other];
  for (const signal of signals) {
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
  }
  try {
    return await work(either.signal);
  } finally {
    for (const signal of signals) signal.removeEventListener('abort', abort);
  }
}
