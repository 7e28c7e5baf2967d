import { memo } from '../collections.ts';
import { messageOfError } from '../diagnostics/thrown.ts';
import type { TurnEvent } from '../engine/events.ts';
import { nextSummary } from '../engine/memory/summary.ts';
import type { State, Summary } from '../engine/state.ts';
import type { TurnContext } from '../engine/turn.ts';
import type { CompiledBot, LlmAgent } from '../program/bot.ts';

type Setting = Omit<TurnContext, 'emit' | 'signal'>;

/** Writes one conversation's summaries in the background. No turn ever waits for it. */
export class Summariser {
  readonly #botClosed: AbortSignal;
  readonly #onWritten: () => void;
  readonly #running = new Map<string, { done: Promise<void>; stop: () => void }>();
  readonly #written = new Map<string, Summary>();
  readonly #events: TurnEvent[] = [];

  constructor(botClosed: AbortSignal, onWritten: () => void) {
    this.#botClosed = botClosed;
    this.#onWritten = onWritten;
  }

  /** Starts those that are due, at most one at a time for each agent. */
  start(state: State, setting: Setting): void {
    if (this.#botClosed.aborted) return;
    for (const agent of summarisersOf(setting.bot)) {
      if (this.#running.has(agent.name)) continue;
      const stopping = new AbortController();
      const stop = (): void => stopping.abort();
      this.#botClosed.addEventListener('abort', stop);
      const done = this.#write(state, agent, setting, stopping.signal).finally(() => {
        this.#botClosed.removeEventListener('abort', stop);
        this.#running.delete(agent.name);
      });
      this.#running.set(agent.name, { done, stop });
    }
  }

  /** The state with all that has been written. A turn that began earlier lacks the newest. */
  addTo(state: State): State {
    const news = [...this.#written].filter(
      ([name, { upTo }]) => upTo !== state.summaries?.[name]?.upTo,
    );
    if (news.length === 0) return state;
    return { ...state, summaries: { ...state.summaries, ...Object.fromEntries(news) } };
  }

  /** Events belong to turns, so its own wait for the next one. */
  takeEvents(): TurnEvent[] {
    return this.#events.splice(0);
  }

  async settled(): Promise<void> {
    await Promise.all([...this.#running.values()].map(({ done }) => done));
  }

  stop(): void {
    for (const { stop } of this.#running.values()) stop();
  }

  async #write(
    state: State,
    agent: LlmAgent,
    setting: Setting,
    signal: AbortSignal,
  ): Promise<void> {
    const emit = (event: TurnEvent): void => void this.#events.push(event);
    try {
      const summary = await nextSummary(state, agent, { ...setting, emit, signal });
      if (!summary || signal.aborted) return;
      this.#written.set(agent.name, summary);
      this.#onWritten();
    } catch (error) {
      if (signal.aborted) return;
      const cause = messageOfError(error);
      const text = `The summary for "${agent.name}" failed, and will be tried again. ${cause}`;
      emit({ type: 'warning', text });
    }
  }
}

/** The agents with `memory: summary`. */
export const summarisersOf = memo(({ agents }: CompiledBot): LlmAgent[] =>
  [...agents.values()]
    .filter((agent) => agent.type === 'llm')
    .filter(({ memory }) => memory?.kind === 'summary'),
);
