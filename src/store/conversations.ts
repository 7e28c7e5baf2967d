import { randomUUID } from 'node:crypto';
import type { ChangeNotifier } from './change-notifier.ts';
import type { Driver } from './driver.ts';
import { listConversations } from './listing.ts';
import {
  addEntries,
  addSummaries,
  BETWEEN_TURNS,
  CONVERSATION,
  conversationOf,
  hasKey,
  isExpired,
  isLive,
  keyOf,
  parseEntry,
  stateColumn,
  type ConversationRow,
} from './rows.ts';
import { escaped, sql, type Sql } from './sql.ts';
import type { ConversationKey, ConversationStore, JournalEntry, NewConversation } from './store.ts';

const EXPIRED_PER_SWEEP = 200;

export function conversationsIn(
  driver: Driver,
  notifier: ChangeNotifier,
): ConversationStore & { deleteExpired: () => Promise<void> } {
  const { dialect } = driver;
  const expired = isExpired(dialect);

  async function insert(key: ConversationKey, conversation: NewConversation): Promise<boolean> {
    const { state, visitor, channel, idleSeconds, owner } = conversation;
    const ownerId =
      owner && sql`(SELECT state_id FROM troupe_conversations WHERE ${hasKey(owner)})`;
    const row = await driver.write(
      sql`INSERT INTO troupe_conversations
          (state_id, bot, id, visitor, channel, entries, created_at, updated_at, idle_ms, state, epoch, owner)
        VALUES (${escaped(state.id)}, ${escaped(key.bot)}, ${escaped(key.id)},
          ${visitor && escaped(visitor)}, ${channel && JSON.stringify(channel)},
          ${state.transcript.length}, ${dialect.now}, ${dialect.now}, ${inMs(idleSeconds ?? null)},
          ${stateColumn(state)}, ${state.epoch ?? 0}, ${ownerId})
        ON CONFLICT DO NOTHING RETURNING state_id`,
      addEntries(dialect, state.transcript, 0),
      ...addSummaries(Object.entries(state.summaries ?? {})),
      notifier.notify({ kind: 'created', key: { bot: key.bot, id: key.id } }),
    );
    return row !== undefined;
  }

  function remove(key: ConversationKey, condition: Sql): Promise<{ was_live: number } | undefined> {
    return driver.write(
      sql`DELETE FROM troupe_conversations WHERE ${hasKey(key)} AND ${condition}
        RETURNING CASE WHEN ${expired} THEN 0 ELSE 1 END AS was_live`,
      notifier.notify({ kind: 'deleted', key: { bot: key.bot, id: key.id } }),
    );
  }

  return {
    async create(key, conversation) {
      if (await insert(key, conversation)) return true;
      // The key may belong to an expired conversation that has not been deleted yet.
      await remove(key, expired);
      return insert(key, conversation);
    },

    async get(key) {
      const [row] = await driver.read<ConversationRow>(
        sql`SELECT ${CONVERSATION} FROM troupe_conversations WHERE ${isLive(dialect, key)}`,
      );
      return row && conversationOf(row);
    },

    list: (query) => listConversations(driver, query),

    delete: async (key) => (await remove(key, sql`true`))?.was_live === 1,

    async expire(key, idleSeconds) {
      const row = await driver.write(sql`UPDATE troupe_conversations
        SET idle_ms = ${inMs(idleSeconds)} WHERE ${isLive(dialect, key)} RETURNING state_id`);
      return row !== undefined;
    },

    async setVisitor(key, visitor) {
      await driver.write(sql`UPDATE troupe_conversations
        SET visitor = ${escaped(visitor)} WHERE ${isLive(dialect, key)}`);
    },

    async entries(stateId, from, to, epoch = 0) {
      const rows = await driver.read<{ entry: string }>(sql`
        SELECT entry FROM troupe_entries JOIN troupe_conversations USING (state_id)
        WHERE state_id = ${escaped(stateId)} AND epoch = ${epoch} AND NOT ${expired}
          AND place >= CAST(${from} AS bigint) AND place < CAST(${to} AS bigint)
        ORDER BY place`);
      return rows.map(({ entry }) => parseEntry(entry));
    },

    async saveSummaries(stateId, summaries, events = [], epoch = 0) {
      const entry: JournalEntry = { kind: 'events', events };
      const addEvents = sql`INSERT INTO troupe_notes (state_id, turn, name, note)
        SELECT state_id, ${BETWEEN_TURNS}, ${`${Date.now()}.${randomUUID()}`}, ${JSON.stringify(entry)} FROM head`;
      await driver.write(
        sql`SELECT state_id FROM troupe_conversations
          WHERE state_id = ${escaped(stateId)} AND epoch = ${epoch} ${dialect.forUpdate}`,
        ...addSummaries(Object.entries(summaries)),
        ...(events.length > 0 ? [addEvents] : []),
      );
    },

    async deleteExpired() {
      const rows = await driver.read<ConversationKey>(
        sql`SELECT bot, id FROM troupe_conversations WHERE ${expired} LIMIT ${EXPIRED_PER_SWEEP}`,
      );
      await Promise.all(rows.map((row) => remove(keyOf(row), expired)));
    },
  };
}

function inMs(seconds: number | null): number | null {
  return seconds === null ? null : Math.min(Math.round(seconds * 1000), Number.MAX_SAFE_INTEGER);
}
