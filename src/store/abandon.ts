import type { TaskReport } from '../engine/events.ts';
import type { Dialect, Driver } from './driver.ts';
import { keyOf } from './rows.ts';
import { sql, unescaped, type Sql } from './sql.ts';
import type { ConversationKey } from './store.ts';
import { queueWebhooks } from './webhooks.ts';

const PER_SWEEP = 500;
/** An open task that stands at no step has given its answer. */
const AFTER_SILENCE = sql`CASE WHEN step = '' THEN 'completed' ELSE 'abandoned' END`;

type TaskRow = Record<'state_id' | 'id' | 'agent' | 'step' | 'bot' | 'conversation', string>;

export type OnAbandoned = (key: ConversationKey, task: TaskReport) => void;

/** A row of `troupe_tasks` whose user has been silent for too long, and that is not marked so yet. */
export function isSilent({ now }: Dialect): Sql {
  return sql`(outcome = 'open' AND abandon_at <= ${now})`;
}

/** A task's outcome or `open`, which is right even if no process has swept lately. */
export function outcomeColumn(dialect: Dialect): Sql {
  return sql`CASE WHEN ${isSilent(dialect)} THEN ${AFTER_SILENCE} ELSE outcome END`;
}

/** Marks the tasks whose users have left, and queues a webhook for each: once, however many processes sweep. */
export async function abandonSilentTasks(
  driver: Driver,
  tell: OnAbandoned | undefined,
): Promise<void> {
  const silent = await driver.read<TaskRow>(sql`
    SELECT state_id, t.id, agent, step, c.bot, c.id AS conversation
    FROM troupe_tasks t JOIN troupe_conversations c USING (state_id) WHERE ${isSilent(driver.dialect)}
    ORDER BY abandon_at LIMIT ${PER_SWEEP}`);
  await Promise.all(silent.map((row) => abandon(driver, row, tell)));
}

async function abandon(driver: Driver, row: TaskRow, tell: OnAbandoned | undefined): Promise<void> {
  const { state_id, id, agent, step } = row;
  const { dialect } = driver;
  const task: TaskReport = {
    id: unescaped(id),
    agent: unescaped(agent),
    outcome: step === '' ? 'completed' : 'abandoned',
    ...(step !== '' && { step: unescaped(step) }),
  };
  // The conversation's row is locked first, as in a commit. A waiting turn may be the user's return.
  const marked = await driver.write(
    sql`UPDATE troupe_tasks SET outcome = ${AFTER_SILENCE}
      WHERE id = ${id} AND ${isSilent(dialect)} AND state_id = (
        SELECT state_id FROM troupe_conversations
        WHERE state_id = ${state_id} AND accepted = answered ${dialect.forUpdate})
      RETURNING state_id`,
    ...queueWebhooks(dialect, state_id, [{ kind: 'task', task }]),
  );
  if (marked) tell?.(keyOf({ bot: row.bot, id: row.conversation }), task);
}
