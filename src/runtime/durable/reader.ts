import { LRUCache } from 'lru-cache';
import type { State, TranscriptEntry } from '../../engine/state.ts';
import type { Standing } from '../../store/records.ts';
import type {
  AnsweredTurn,
  ChannelAddress,
  ConversationKey,
  Store,
  StoredConversation,
} from '../../store/store.ts';
import type { ConversationInfo } from '../store.ts';

const EXPORT_VERSION = 1;
const PAGE = 500;
/** A shorter transcript is as quick to read again. */
const MIN_CACHED_ENTRIES = 40;
const MAX_CACHED_CHARACTERS = 16_000_000;
const CACHE_MS = 5 * 60_000;

type BasicInfo = Omit<ConversationInfo, keyof Standing>;

/** A stored format. */
export interface ExportedConversation extends Omit<BasicInfo, 'turns'> {
  version: typeof EXPORT_VERSION;
  channel?: ChannelAddress;
  /** `bot.conversation({ state })` goes on from it. */
  state: State;
  turns: AnsweredTurn[];
}

/** Reads whole conversations from a store, which keeps transcripts and turns apart from states. */
export class ConversationReader {
  readonly #store: Store;
  /** A customer's entries never change, so a long and busy conversation reads only its newest. */
  readonly #transcripts = new LRUCache<string, { entries: TranscriptEntry[]; characters: number }>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: ({ characters }) => characters,
    ttl: CACHE_MS,
    ttlAutopurge: true,
  });

  constructor(store: Store) {
    this.#store = store;
  }

  /** The state with its transcript. */
  async stateOf({ state, entries }: StoredConversation): Promise<State> {
    return { ...state, transcript: await this.#transcriptOf(state, entries) };
  }

  /** All that is stored of a conversation at one moment, except its visitor's token. */
  async export(key: ConversationKey): Promise<ExportedConversation | undefined> {
    const stored = await this.#store.get(key);
    if (!stored) return undefined;
    const state = await this.stateOf(stored);
    const turns: AnsweredTurn[] = [];
    while (turns.length < stored.answered) {
      const limit = Math.min(PAGE, stored.answered - turns.length);
      const page = await this.#store.answered(key, turns.length, limit);
      if (!page?.length) return undefined;
      turns.push(...page);
    }
    const { channel } = stored;
    return {
      version: EXPORT_VERSION,
      ...infoOf(stored),
      ...(channel && { channel }),
      state,
      turns,
    };
  }

  async #transcriptOf(
    { id, epoch = 0 }: Pick<State, 'id' | 'epoch'>,
    count: number,
  ): Promise<TranscriptEntry[]> {
    const name = `${epoch}:${id}`;
    const cached = this.#transcripts.get(name) ?? { entries: [], characters: 0 };
    if (count <= cached.entries.length) return cached.entries.slice(0, count);
    const newer = await this.#store.entries(id, cached.entries.length, count, epoch);
    const entries = cached.entries.concat(newer);
    if (count >= MIN_CACHED_ENTRIES) {
      const characters = cached.characters + JSON.stringify(newer).length;
      this.#transcripts.set(name, { entries, characters });
    }
    return entries;
  }
}

export function infoOf(stored: StoredConversation): BasicInfo {
  return {
    bot: stored.bot,
    id: stored.id,
    turns: stored.answered,
    waiting: stored.accepted - stored.answered,
    createdAt: new Date(stored.createdAt).toISOString(),
    updatedAt: new Date(stored.updatedAt).toISOString(),
    expiresAfter: stored.idleSeconds ?? null,
  };
}
