import { LRUCache } from 'lru-cache';
import type { State, TranscriptEntry } from '../../engine/state.ts';
import type { ConversationStore, StoredConversation } from '../../store/store.ts';

/** A shorter transcript is as quick to read again. */
const LONG = 40;
const MOST_CHARACTERS = 16_000_000;
const IDLE_MS = 5 * 60_000;

/** Reads conversations whole. Entries never change, so a long and busy one reads only its newest. */
export class Transcripts {
  readonly #store: ConversationStore;
  readonly #recent = new LRUCache<string, { entries: TranscriptEntry[]; characters: number }>({
    maxSize: MOST_CHARACTERS,
    sizeCalculation: ({ characters }) => characters,
    ttl: IDLE_MS,
    ttlAutopurge: true,
  });

  constructor(store: ConversationStore) {
    this.#store = store;
  }

  async stateOf({ state, entries: count }: StoredConversation): Promise<State> {
    const known = this.#recent.get(state.id) ?? { entries: [], characters: 0 };
    if (count <= known.entries.length)
      return { ...state, transcript: known.entries.slice(0, count) };
    const newer = await this.#store.entries(state.id, known.entries.length, count);
    const entries = known.entries.concat(newer);
    if (count >= LONG) {
      const characters = known.characters + JSON.stringify(newer).length;
      this.#recent.set(state.id, { entries, characters });
    }
    return { ...state, transcript: entries };
  }
}
