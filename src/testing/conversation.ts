import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TurnEvent } from '../engine/events.ts';
import type { Ports } from '../engine/ports.ts';
import { runTurn } from '../engine/scheduler/run-turn.ts';
import type { State } from '../engine/state.ts';
import type { Input } from '../engine/turn.ts';
import type { CompiledBot } from '../program/bot.ts';
import type { RunnableBot } from '../runtime/compile.ts';
import { initialState } from '../runtime/initial-state.ts';
import { openPorts, type OpenPorts } from '../runtime/ports.ts';
import { Summariser } from '../runtime/summariser.ts';
import type { Move, Setup, TestTurn } from './format/test.ts';
import { withAgentStandIns, withToolStandIns } from './stand-ins.ts';

/** What a conversation has in place of the real world, beyond the stand-ins of its setup. */
export interface TestEnvironment {
  /** The time at the start, for a setup that gives none. */
  now?: number;
  /** `bot` is the conversation's own, so its MCP tools' signatures may be filled in. */
  portsFor(real: OpenPorts, bot: CompiledBot): Ports | Promise<Ports>;
  /** Told of each turn of a test. Either may throw a `TestFault`. */
  beforeTurn?(turn: TestTurn): void;
  afterTurn?(turn: TestTurn): void;
}

/** A move, and all that followed from it. */
export interface Exchange {
  move: Move;
  events: TurnEvent[];
  state: State;
}

/** No model, whatever keys are set. */
export const OFFLINE: TestEnvironment = {
  portsFor: ({ ports }) => ({ ...ports, model: () => undefined }),
};

/** The bot's own models and servers. */
export const LIVE: TestEnvironment = {
  async portsFor(real) {
    await real.connect();
    return real.ports;
  },
};

/**
 * A conversation under test. It has a clock that stands still, and a data folder and facts of its
 * own, so it leaves nothing behind and no other can disturb it.
 */
export class TestConversation {
  readonly bot: CompiledBot;
  readonly ports: Ports;
  readonly exchanges: Exchange[] = [];
  readonly close: () => Promise<void>;
  readonly signal: AbortSignal;
  #state: State;
  #now: number;

  static async open(
    runnable: RunnableBot,
    setup: Setup,
    environment: TestEnvironment,
    signal: AbortSignal = new AbortController().signal,
  ): Promise<TestConversation> {
    // Where the machine stands must not change what "tomorrow" means.
    const zoned = { ...runnable.bot, timeZone: runnable.bot.timeZone ?? 'UTC' };
    const bot = withAgentStandIns(zoned, setup.agents);
    const state = { ...initialState(bot, setup), id: 'test' };
    const scratch = await mkdtemp(join(tmpdir(), 'troupe-test-'));
    const options = { ...runnable.options, dataFolder: join(scratch, 'data') };
    const real = await openPorts({ ...runnable, options }, join(scratch, 'facts.jsonl'));
    const close = async (): Promise<void> => {
      await real.close();
      await rm(scratch, { recursive: true, force: true });
    };
    try {
      const replaced = await environment.portsFor(real, bot);
      const ports = {
        ...replaced,
        tools: withToolStandIns(setup.tools, real.ports.tools, replaced.tools),
      };
      const now = setup.now ?? environment.now ?? Date.now();
      return new TestConversation({ bot, ports, state, now, signal, close });
    } catch (error) {
      await close();
      throw error;
    }
  }

  private constructor(
    parts: Pick<TestConversation, 'bot' | 'ports' | 'state' | 'close'> & {
      now: number;
      signal: AbortSignal;
    },
  ) {
    this.bot = parts.bot;
    this.ports = { ...parts.ports, now: () => this.#now };
    this.close = parts.close;
    this.#state = parts.state;
    this.#now = parts.now;
    this.signal = parts.signal;
  }

  get state(): State {
    return this.#state;
  }

  /** Rejects with a `TestFault` when the environment has no answer. The exchange is kept even then. */
  async play(move: Move): Promise<Exchange> {
    const exchange: Exchange = { move, events: [], state: this.#state };
    this.exchanges.push(exchange);
    if (move.kind === 'wait') await this.#wait(move.seconds * 1000, exchange.events);
    else await this.#run(inputOf(move), exchange.events);
    exchange.state = this.#state;
    return exchange;
  }

  async #wait(ms: number, events: TurnEvent[]): Promise<void> {
    const until = this.#now + ms;
    for (let { timer } = this.#state; timer && timer.at <= until; { timer } = this.#state) {
      this.#now = Math.max(this.#now, timer.at);
      await this.#run({ kind: 'timer' }, events);
      // A failed turn leaves its timer as it was.
      if (this.#state.timer === timer) break;
    }
    this.#now = until;
  }

  async #run(input: Input, events: TurnEvent[]): Promise<void> {
    const setting = { bot: this.bot, ports: this.ports, trace: true };
    const emit = (event: TurnEvent): void => void events.push(event);
    const after = await runTurn(this.#state, input, { ...setting, emit, signal: this.signal });
    // Waited for, so that the next prompt is the same in every run.
    const summariser = new Summariser(this.signal, () => undefined);
    summariser.start(after, setting);
    await summariser.settled();
    events.push(...summariser.takeEvents());
    this.#state = summariser.addTo(after);
  }
}

export function inputOf(move: Exclude<Move, { kind: 'wait' }>): Input {
  if (move.kind === 'start') return { kind: 'start', listen: false };
  const text = move.kind === 'click' ? `/click: ${move.title}` : move.text;
  return { kind: 'message', text, images: [] };
}
