import type { TurnEvent } from '../engine/events.ts';
import { STATE_VERSION, type State, type Summary, type TranscriptEntry } from '../engine/state.ts';
import { upgradeState, type SavedState } from '../engine/upgrade.ts';
import type { Dialect } from './driver.ts';
import { StoreError } from './errors.ts';
import { escaped, packed, sql, unescaped, type Sql } from './sql.ts';
import type {
  AnsweredTurn,
  ChannelAddress,
  ConversationKey,
  StoredConversation,
  StoredMessage,
} from './store.ts';

const parseState: (text: string) => SavedState = JSON.parse;
const parseSummaries: (text: string) => Record<string, Summary> = JSON.parse;
const parseEvents: (text: string) => TurnEvent[] = JSON.parse;
export const parseEntry: (text: string) => TranscriptEntry = JSON.parse;
export const parseChannel: (text: string) => ChannelAddress = JSON.parse;
export const parseMessage: (text: string) => StoredMessage = JSON.parse;

export interface ConversationRow extends Omit<ConversationKey, 'visitor'> {
  state: string;
  summaries: string | null;
  visitor: string | null;
  channel: string | null;
  idle_ms: number | null;
  entries: number;
  accepted: number;
  answered: number;
  created_at: number;
  updated_at: number;
}

export const CONVERSATION = sql`
  bot, id, state, visitor, channel, idle_ms, entries, accepted, answered, created_at, updated_at,
  (SELECT '{' || string_agg('"' || agent || '":' || summary, ',') || '}' FROM troupe_summaries
    WHERE troupe_summaries.state_id = troupe_conversations.state_id) AS summaries`;

export function conversationOf(row: ConversationRow): StoredConversation {
  const { summaries, visitor, channel, idle_ms, entries, accepted, answered } = row;
  return {
    ...keyOf(row),
    state: {
      ...stateOf(row),
      ...(summaries !== null && { summaries: parseSummaries(summaries) }),
    },
    ...(visitor !== null && { visitor: unescaped(visitor) }),
    ...(channel !== null && { channel: parseChannel(channel) }),
    ...(idle_ms !== null && { idleSeconds: idle_ms / 1000 }),
    entries,
    accepted,
    answered,
    createdAt: row.created_at,
    updatedAt: row.updated_at,
  };
}

/** A newer Troupe may have written it since this process opened the store. */
function stateOf(row: ConversationRow): State {
  const saved = parseState(row.state);
  if (saved.version <= STATE_VERSION) return upgradeState(saved);
  throw new StoreError(
    `The conversation "${unescaped(row.id)}" was saved in format ${saved.version}, and this Troupe reads up to ${STATE_VERSION}. Upgrade Troupe.`,
  );
}

export function keyOf(row: Omit<ConversationKey, 'visitor'>): ConversationKey {
  return { bot: unescaped(row.bot), id: unescaped(row.id) };
}

export interface TurnRow {
  turn: number;
  message: string;
  accepted_at: number;
  events: string;
}

export function turnOf({ turn, message, accepted_at, events }: TurnRow): AnsweredTurn {
  return {
    turn,
    message: parseMessage(message),
    acceptedAt: accepted_at,
    events: parseEvents(events),
  };
}

export function hasKey({ bot, id, visitor }: ConversationKey): Sql {
  const isNamed = sql`bot = ${escaped(bot)} AND id = ${escaped(id)}`;
  return visitor === undefined ? isNamed : sql`${isNamed} AND visitor = ${escaped(visitor)}`;
}

export function isExpired({ now }: Dialect): Sql {
  return sql`(idle_ms IS NOT NULL AND updated_at + idle_ms <= ${now} AND accepted = answered)`;
}

/** Matches the conversation, unless it has expired. */
export function isLive(dialect: Dialect, key: ConversationKey): Sql {
  return sql`${hasKey(key)} AND NOT ${isExpired(dialect)}`;
}

/** The transcript and the summaries have tables of their own. */
export function stateColumn(state: State): string {
  return JSON.stringify({ ...state, transcript: undefined, summaries: state.summaries && {} });
}

/** The `turn` of journal entries that are saved between turns. Real turns count from 1. */
export const BETWEEN_TURNS = sql`0`;

export function addEntries(dialect: Dialect, transcript: TranscriptEntry[], from: number): Sql {
  const rows = packed(transcript.slice(from).map((entry, index) => [from + index, entry]));
  return sql`INSERT INTO troupe_entries (state_id, place, entry)
    SELECT state_id, CAST(key AS integer), value FROM head, ${dialect.rows(rows)}`;
}

/** A summary replaces the stored one only if it covers more of the transcript. */
export function addSummaries(summaries: [agent: string, Summary][]): Sql[] {
  return summaries.map(
    ([agent, summary]) => sql`INSERT INTO troupe_summaries (state_id, agent, up_to, summary)
      SELECT state_id, ${escaped(agent)}, ${summary.upTo}, ${JSON.stringify(summary)} FROM head WHERE true
      ON CONFLICT (state_id, agent) DO UPDATE SET up_to = excluded.up_to, summary = excluded.summary
      WHERE excluded.up_to > troupe_summaries.up_to`,
  );
}

/** Whether the user wrote it or saw it. */
export function isSaid(
  entry: TranscriptEntry,
): entry is Exclude<TranscriptEntry, { kind: 'round' | 'note' }> {
  return entry.kind !== 'round' && entry.kind !== 'note';
}

/** A text as it is searched: on one line, in lower case, and with nothing that a database can't hold. */
export function searchable(text: string, { keepsCase = false } = {}): string {
  const line = text.replace(/[\s\p{Cc}\p{Cs}]+/gu, ' ').normalize();
  // A sigma's lower case depends on where its word ends, and a search may end anywhere.
  return keepsCase ? line : line.toLowerCase().replaceAll('ς', 'σ');
}
