import { randomUUID } from 'node:crypto';
import type { Dialect, Driver } from './driver.ts';
import type { JobLane } from './jobs.ts';
import type { Notice } from './notices.ts';
import { isExpired, keyOf, turnOf, type TurnRow } from './rows.ts';
import { packed, sql, type Sql } from './sql.ts';
import type { ConversationKey, SendWebhook, Webhook } from './store.ts';

/** Webhooks are queued for this long after a process that sends them was last seen. */
const SUBSCRIPTION_MS = 24 * 60 * 60_000;
export const RENEW_SUBSCRIPTION_MS = 60_000;

interface WebhookRow extends ConversationKey {
  place: number;
  webhook: string;
  queued_at: number;
}

const parseWebhook: (text: string) => Pick<Webhook, 'id' | 'notice'> = JSON.parse;
const parseJob: (text: string) => { stateId: string; last: string } = JSON.parse;

/**
 * Statements to follow a `head` that has locked the conversation's row. They do nothing in a store
 * where no server sends webhooks. A conversation has one job for all of its webhooks, which keeps
 * them in order. A new webhook ends that job's backoff.
 */
export function queueWebhooks(
  dialect: Dialect,
  stateId: string,
  notices: Notice[],
  turn?: number,
): Sql[] {
  const { now } = dialect;
  const webhooks = notices.map((notice) => ({ id: randomUUID(), notice }));
  const last = webhooks.at(-1)?.id;
  if (last === undefined) return [];
  const isWanted = sql`EXISTS (
    SELECT 1 FROM troupe_subscriptions WHERE name = 'webhooks' AND alive_until > ${now})`;
  return [
    sql`INSERT INTO troupe_webhooks (state_id, turn, queued_at, webhook)
      SELECT state_id, CAST(${turn} AS integer), ${now}, value
      FROM head, ${dialect.rows(packed([...webhooks.entries()]))}
      WHERE ${isWanted} ORDER BY CAST(key AS integer)`,
    sql`INSERT INTO troupe_jobs (lane, name, job, due_at)
      SELECT 'webhooks', 'webhooks:' || state_id, ${JSON.stringify({ stateId, last })}, ${now}
      FROM head WHERE ${isWanted}
      ON CONFLICT (name) DO UPDATE SET job = excluded.job, due_at = excluded.due_at`,
  ];
}

/** Has every process on the store queue webhooks, whether or not it can send them itself. */
export async function subscribe(driver: Driver): Promise<void> {
  await driver.execute(sql`INSERT INTO troupe_subscriptions (name, alive_until)
    VALUES ('webhooks', ${driver.dialect.now} + ${SUBSCRIPTION_MS})
    ON CONFLICT (name) DO UPDATE SET alive_until = excluded.alive_until`);
}

/** Each run of a job sends its conversation's oldest webhook. */
export function webhookLane(driver: Driver, send: SendWebhook): JobLane {
  return {
    name: 'webhooks',
    async run(job) {
      const { stateId, last } = parseJob(job);
      const [row] = await driver.read<WebhookRow & (TurnRow | { turn: null })>(sql`
        SELECT bot, c.id, place, webhook, queued_at, t.turn, message, accepted_at, events
        FROM troupe_webhooks w JOIN troupe_conversations c ON c.state_id = w.state_id
        LEFT JOIN troupe_turns t ON t.state_id = w.state_id AND t.turn = w.turn
        WHERE w.state_id = ${stateId} AND NOT ${isExpired(driver.dialect)}
        ORDER BY place LIMIT 1`);
      if (!row) return 'done';
      const { id, notice } = parseWebhook(row.webhook);
      const turn = row.turn === null ? undefined : turnOf(row);
      await send({ id, key: keyOf(row), notice, queuedAt: row.queued_at, turn });
      await driver.execute(sql`DELETE FROM troupe_webhooks WHERE place = ${row.place}`);
      return id === last ? 'done' : 'again';
    },
  };
}
