import type { TurnEvent } from '../engine/events.ts';
import { runTurn } from '../engine/scheduler/run-turn.ts';
import type { State } from '../engine/state.ts';
import type { Input, TurnContext } from '../engine/turn.ts';
import type { CompiledBot } from '../program/bot.ts';
import { alarmFor } from './alarm.ts';
import type { ConversationBackend, Listener } from './conversation.ts';
import type { TurnOptions } from './options.ts';
import { withEither } from './signals.ts';
import { Summariser } from './summariser.ts';

type Setting = Pick<TurnContext, 'bot' | 'ports' | 'trace'>;

/** A conversation that lasts as long as this process holds it. */
export class InMemory implements ConversationBackend {
  state: State;
  readonly #setting: Setting;
  readonly #botClosed: AbortSignal;
  readonly #announce: Listener;
  readonly #summariser: Summariser;
  #lastTurn: Promise<unknown> = Promise.resolve();
  #alarm: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(setting: Setting, state: State, botClosed: AbortSignal, announce: Listener) {
    this.state = state;
    this.#setting = setting;
    this.#botClosed = botClosed;
    this.#announce = announce;
    this.#summariser = new Summariser(botClosed, () => {
      this.state = this.#summariser.addTo(this.state);
    });
    this.#setAlarm();
  }

  get bot(): CompiledBot {
    return this.#setting.bot;
  }

  play(input: Input, options: TurnOptions, emit: Listener): Promise<void> {
    clearTimeout(this.#alarm);
    const played = this.#lastTurn.then(() => this.#run(input, options, emit));
    this.#lastTurn = played.catch(() => undefined);
    return played;
  }

  settled(): Promise<void> {
    return this.#summariser.settled();
  }

  close(): void {
    this.#isClosed = true;
    this.#summariser.stop();
    clearTimeout(this.#alarm);
  }

  async #run(
    input: Input,
    { system, model, maxSteps, signal }: TurnOptions,
    emit: Listener,
  ): Promise<void> {
    clearTimeout(this.#alarm);
    const ends: TurnEvent[] = [];
    const before = this.state;
    this.#summariser.takeEvents().forEach((event) => emit(event));
    const after = await withEither(signal, this.#botClosed, (either) =>
      runTurn(before, input, {
        ...this.#setting,
        system,
        model,
        maxSteps,
        signal: either,
        emit: (event) => (event.type === 'end' ? ends.push(event) : emit(event)),
      }),
    );
    this.state = this.#summariser.addTo(after);
    ends.forEach((event) => emit(event));
    if (!this.#isClosed) this.#summariser.start(this.state, { ...this.#setting, model });
    if (input.kind !== 'timer' || after !== before) this.#setAlarm();
  }

  #setAlarm(): void {
    if (this.#isClosed) return;
    this.#alarm = alarmFor(this.state, () => {
      if (!this.#botClosed.aborted) void this.play({ kind: 'timer' }, {}, this.#announce);
    });
  }
}
