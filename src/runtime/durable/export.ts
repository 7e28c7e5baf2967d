import type { State } from '../../engine/state.ts';
import type {
  AnsweredTurn,
  ChannelAddress,
  ConversationKey,
  Store,
  StoredConversation,
} from '../../store/store.ts';

const VERSION = 1;
const PAGE = 500;

/** What a list says of a conversation. Times are ISO 8601. */
export interface Overview extends ConversationKey {
  turns: number;
  /** How many messages are still to be answered. */
  waiting: number;
  createdAt: string;
  updatedAt: string;
  /** Seconds of silence after which it is deleted. */
  expiresAfter: number | null;
}

export interface Exported extends Omit<Overview, 'turns'> {
  version: typeof VERSION;
  channel?: ChannelAddress;
  /** `bot.conversation({ state })` goes on from it. */
  state: State;
  turns: AnsweredTurn[];
}

export function overviewOf(stored: StoredConversation): Overview {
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

/** All that is kept of a conversation but its visitor's token, as of one moment. */
export async function exportOf(store: Store, key: ConversationKey): Promise<Exported | undefined> {
  const stored = await store.get(key);
  if (!stored) return undefined;
  const transcript = await store.entries(stored.state.id, 0, stored.entries);
  const turns: AnsweredTurn[] = [];
  while (turns.length < stored.answered) {
    const page = await store.answered(
      key,
      turns.length,
      Math.min(PAGE, stored.answered - turns.length),
    );
    if (!page?.length) return undefined;
    turns.push(...page);
  }
  const { channel, state } = stored;
  return {
    version: VERSION,
    ...overviewOf(stored),
    ...(channel && { channel }),
    state: { ...state, transcript },
    turns,
  };
}
