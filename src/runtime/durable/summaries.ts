import type { State } from '../../engine/state.ts';
import type { ConversationStore } from '../../store/store.ts';
import type { LoadedBot } from '../ports.ts';
import { Summariser, summarisersOf } from '../summariser.ts';

/** Writes stored conversations' summaries between turns. One that is lost is made again after the next. */
export class StoredSummaries {
  readonly #store: ConversationStore;
  readonly #stopping: AbortSignal;
  readonly #running = new Set<string>();

  constructor(store: ConversationStore, stopping: AbortSignal) {
    this.#store = store;
    this.#stopping = stopping;
  }

  /** Resolves to the warnings. */
  async write(state: State, hosted: LoadedBot): Promise<string[]> {
    if (summarisersOf(hosted.bot).length === 0 || this.#running.has(state.id)) return [];
    this.#running.add(state.id);
    try {
      const summariser = new Summariser(this.#stopping, () => undefined);
      summariser.start(state, hosted);
      await summariser.settled();
      const { summaries } = summariser.addTo(state);
      if (summaries && summaries !== state.summaries)
        await this.#store.saveSummaries(state.id, summaries);
      return summariser
        .takeEvents()
        .flatMap((event) => (event.type === 'warning' ? event.text : []));
    } finally {
      this.#running.delete(state.id);
    }
  }
}
