import { argsOf } from '../engine/args.ts';
import type { TurnEvent } from '../engine/events.ts';
import type { State } from '../engine/state.ts';
import type { Input } from '../engine/turn.ts';
import type { JsonObject } from '../json/json.ts';
import type { CompiledBot } from '../program/bot.ts';
import { UsageError } from './errors.ts';
import { inputFor } from './input.ts';
import type { SendOptions, StartOptions, TurnOptions } from './options.ts';
import { startTurn, type Turn } from './turn.ts';

export type Listener = (event: TurnEvent) => void;

/** Where a conversation lives and its turns run: this process's memory, or a store. */
export interface ConversationBackend {
  readonly bot: CompiledBot;
  readonly state: State;
  /** Runs a turn after those before it. `emit` hears its events, the `end` with the new state in place. */
  play(input: Input, options: TurnOptions, emit: Listener): Promise<void>;
  settled(): Promise<void>;
  close(): void;
}

/** One user's conversation with a bot. Its turns run one after another, in the order sent. */
export class Conversation {
  readonly #keeper: ConversationBackend;
  readonly #listeners = new Set<Listener>();

  /** `announce` is for the events of turns that no one here has asked for. */
  constructor(open: (announce: Listener) => ConversationBackend) {
    this.#keeper = open((event) => this.#announce(event));
  }

  /** Plain JSON, which no later turn changes. `bot.conversation({ state })` goes on from it. */
  get state(): State {
    return this.#keeper.state;
  }

  /** The args of each agent that has any. */
  get args(): Record<string, JsonObject> {
    return argsByAgent(this.#keeper.bot, this.state);
  }

  get messages(): Spoken[] {
    return spokenIn(this.state);
  }

  /** Lets the bot open the conversation. Sending a message does that too, where it is needed. */
  start(options: StartOptions = {}): Turn {
    return this.#play({ kind: 'start', listen: options.listen ?? false }, options);
  }

  send(text: string, options: SendOptions = {}): Turn {
    return this.#play(inputFor(text, options.images), options);
  }

  /** Hears every event of every turn, those that a timer starts too. Returns the way to stop. */
  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resolves once the summaries that are being written are in its state, or have failed. */
  settled(): Promise<void> {
    return this.#keeper.settled();
  }

  /** Stops its timers and summaries. Its state stays readable. */
  close(): void {
    this.#keeper.close();
  }

  #play(input: Input, options: TurnOptions): Turn {
    const { maxSteps } = options;
    if (maxSteps !== undefined && !(Number.isInteger(maxSteps) && maxSteps >= 1)) {
      throw new UsageError('`maxSteps` must be a whole number, 1 or more.');
    }
    return startTurn((publish) =>
      this.#keeper.play(input, options, (event) => {
        publish(event);
        this.#announce(event);
      }),
    );
  }

  #announce(event: TurnEvent): void {
    // A listener's fault is its own, and must not cut the turn short.
    for (const listener of this.#listeners) queueMicrotask(() => listener(event));
  }
}

export interface Spoken {
  role: 'user' | 'bot';
  agent?: string;
  text: string;
}

export function spokenIn({ transcript }: State): Spoken[] {
  return transcript
    .filter((entry) => entry.kind === 'user' || entry.kind === 'bot')
    .map((entry) => ({
      role: entry.kind,
      ...(entry.kind === 'bot' && { agent: entry.agent }),
      text: entry.text,
    }));
}

export function argsByAgent(bot: CompiledBot, state: State): Record<string, JsonObject> {
  const agents = [...bot.agents.values()].filter(({ args }) => args.length > 0);
  return Object.fromEntries(agents.map((agent) => [agent.name, argsOf(state, agent)]));
}
