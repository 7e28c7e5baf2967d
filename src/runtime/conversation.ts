import { messageOfError } from '../diagnostics/thrown.ts';
import { dueAt } from '../engine/alarms.ts';
import { argsOf } from '../engine/args.ts';
import type { TurnEvent } from '../engine/events.ts';
import { sessionOf } from '../engine/session.ts';
import type { State } from '../engine/state.ts';
import type { Input } from '../engine/turn.ts';
import type { JsonObject } from '../json/json.ts';
import type { TextRange } from '../markdown/literal.ts';
import type { CompiledBot } from '../program/bot.ts';
import { MAX_TIMER_MS } from '../system/async.ts';
import { timerRequest, type Listener, type TurnRequest } from './driver.ts';
import { UsageError } from './errors.ts';
import { checkEvent, checkSession } from './initial-state.ts';
import type { SenderOptions, SendOptions, StartOptions, TurnOptions } from './options.ts';
import { startTurn, type Turn } from './turn.ts';

/** Where a conversation is kept and its turns are queued: this process's memory, or a store. */
export interface ConversationBackend {
  readonly bot: CompiledBot;
  readonly state: State;
  readonly isClosed: boolean;
  /** The time that its turns go by, if that may differ from the machine's. */
  readonly now?: number;
  /** Runs a turn after the earlier ones. `state` is updated before its `end` is emitted. */
  play(request: TurnRequest, sender: SenderOptions, emit: Listener): Promise<void>;
  /** Sends every turn's events to one listener. Returns a function that stops it. */
  watch(listener: Listener): () => void;
  settled(): Promise<void>;
  close(): void;
}

/** One user's conversation with a bot. Its turns run one after another, in the order sent. */
export class Conversation {
  readonly #backend: ConversationBackend;
  readonly #listeners = new Set<Listener>();
  #unwatch: (() => void) | undefined;
  #timeout: NodeJS.Timeout | undefined;
  /** A timer whose turn failed is still in the state, and must not fire again until a message comes. */
  #firedAt: number | undefined;

  constructor(backend: ConversationBackend) {
    this.#backend = backend;
    this.#scheduleTimer();
  }

  /** Plain JSON, which no later turn changes. `bot.conversation({ state })` goes on from it. */
  get state(): State {
    return this.#backend.state;
  }

  /** The args of each agent that has any. */
  get args(): Record<string, JsonObject> {
    return argsByAgent(this.#backend.bot, this.state);
  }

  /** Each session value of the bot's. */
  get session(): JsonObject {
    return sessionOf(this.#backend.bot, this.state);
  }

  get messages(): TranscriptMessage[] {
    return messagesIn(this.state);
  }

  /** Lets the bot open the conversation. Sending a message does that too, where it is needed. */
  start(options: StartOptions = {}): Turn {
    return this.#play({ kind: 'start', listen: options.listen ?? false }, options);
  }

  send(text: string, options: SendOptions = {}): Turn {
    return this.#play(inputFor(text, options.images, options.question), options);
  }

  /**
   * Changes session values, in order with the messages. `null` clears one, or all of them. A request
   * that waited for the user to sign in goes on, and its reply is this turn's.
   */
  setSession(values: JsonObject | null): Turn {
    return this.#play({ kind: 'session' }, {}, checkSession(this.#backend.bot, values));
  }

  /** Delivers one of the bot's `events`, in order with the messages. */
  notify(name: string, args: JsonObject = {}, options: SenderOptions = {}): Turn {
    return this.#play(
      { kind: 'event', name, args: checkEvent(this.#backend.bot, name, args) },
      options,
    );
  }

  /** Gives it to this person, and silences the bot. If another has it, the reply's `person` says who. */
  takeOver(author: string, options: SenderOptions & { force?: boolean } = {}): Turn {
    return this.#play(takeInput(author, options.force), options);
  }

  /** Sends a person's words to the user. That takes the conversation over, unless another person has it. */
  reply(text: string, options: SenderOptions & { author: string }): Turn {
    return this.#play(replyInput(text, options.author), options);
  }

  /** Gives it back to the bot. With an `author`, only if no other person has it. */
  release(options: SenderOptions & { author?: string } = {}): Turn {
    return this.#play(releaseInput(options.author), options);
  }

  /** Gets every event of every turn, including a timer's. Returns a function that unsubscribes. */
  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    this.#unwatch ??= this.#backend.watch((event) => {
      // The turn may have come from another process, and changed the timer.
      if (event.type === 'end') this.#scheduleTimer();
      this.#notify(event);
    });
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) {
        this.#unwatch?.();
        this.#unwatch = undefined;
      }
    };
  }

  /** Resolves once the summaries that are being written are in its state, or have failed. */
  settled(): Promise<void> {
    return this.#backend.settled();
  }

  /**
   * In memory, stops its timers and summaries. In a store those go on, and this stops its
   * subscriptions. Its state stays readable.
   */
  close(): void {
    clearTimeout(this.#timeout);
    this.#backend.close();
  }

  #play(input: Input, options: TurnOptions, session?: JsonObject): Turn {
    const { system, model, maxSteps } = options;
    if (maxSteps !== undefined && !(Number.isInteger(maxSteps) && maxSteps >= 1)) {
      throw new UsageError('`maxSteps` must be a whole number, 1 or more.');
    }
    return startTurn((emit) => {
      const played = this.#backend.play({ input, system, model, maxSteps, session }, options, emit);
      clearTimeout(this.#timeout);
      this.#firedAt = undefined;
      return played.then(() => this.#scheduleTimer());
    });
  }

  /** The timeout keeps no process alive. */
  #scheduleTimer(): void {
    clearTimeout(this.#timeout);
    const due = dueAt(this.state);
    if (due === undefined || due === this.#firedAt || this.#backend.isClosed) return;
    const ms = Math.max(due - (this.#backend.now ?? Date.now()), 0);
    const onTimeout = (): void =>
      ms > MAX_TIMER_MS ? this.#scheduleTimer() : this.#fireTimer(due);
    this.#timeout = setTimeout(onTimeout, Math.min(ms, MAX_TIMER_MS)).unref();
  }

  #fireTimer(due: number): void {
    if (this.#backend.isClosed) return;
    this.#firedAt = due;
    this.#backend
      .play(timerRequest(due), {}, () => undefined)
      .then(
        () => this.#scheduleTimer(),
        (error: unknown) => this.#notify({ type: 'warning', text: messageOfError(error) }),
      );
  }

  #notify(event: TurnEvent): void {
    // In a microtask, so that a listener that throws can't stop the turn.
    for (const listener of this.#listeners) queueMicrotask(() => listener(event));
  }
}

export interface TranscriptMessage {
  role: 'user' | 'bot' | 'person';
  agent?: string;
  author?: string;
  text: string;
  /** As in a `message` event. */
  literal?: TextRange[];
}

export function messagesIn({ transcript }: State): TranscriptMessage[] {
  return transcript
    .filter((entry) => entry.kind === 'user' || entry.kind === 'bot' || entry.kind === 'person')
    .map((entry) => ({
      role: entry.kind,
      ...(entry.kind === 'bot' && { agent: entry.agent }),
      ...(entry.kind === 'person' && { author: entry.author }),
      text: entry.text,
      ...(entry.kind === 'bot' && entry.literal && { literal: entry.literal }),
    }));
}

export function argsByAgent(bot: CompiledBot, state: State): Record<string, JsonObject> {
  const agents = [...bot.agents.values()].filter(({ args }) => args.length > 0);
  return Object.fromEntries(agents.map((agent) => [agent.name, argsOf(state, agent)]));
}

/** The engine's input for a user's message. Throws a `UsageError` if it is empty or invalid. */
export function inputFor(text: string, images: string[] = [], question?: string): Input {
  if (typeof text !== 'string' || (text.trim() === '' && images.length === 0)) {
    throw new UsageError('A message needs some text, or an image.');
  }
  if (!images.every((image) => /^(?:https?:\/\/|data:image\/)/.test(image))) {
    throw new UsageError('An image must be an https: URL, or a data: URL of an image type.');
  }
  return text.trim() === '/init'
    ? { kind: 'start', listen: false }
    : { kind: 'message', text, images, ...(question !== undefined && { question }) };
}

export function takeInput(author: string, force = false): Input {
  return { kind: 'take', author: checkAuthor(author), ...(force && { force }) };
}

export function replyInput(text: string, author: string): Input {
  if (typeof text !== 'string' || text.trim() === '')
    throw new UsageError('A reply needs some text.');
  return { kind: 'reply', author: checkAuthor(author), text };
}

export function releaseInput(author: string | undefined): Input {
  return { kind: 'release', ...(author !== undefined && { author: checkAuthor(author) }) };
}

/** A person's name as the user sees it. Throws a `UsageError` unless it is one short line. */
export function checkAuthor(author: string): string {
  if (typeof author === 'string' && /^[^\p{Cc}\p{Zl}\p{Zp}]{1,100}$/u.test(author.trim()))
    return author.trim();
  throw new UsageError("`author` must be the person's name: one line of 1 to 100 characters.");
}
