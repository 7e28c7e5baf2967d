import { JOB_CONCURRENCY, SWEEP_MS, type Job, type JobRunner } from '../driver.ts';
import { repeat } from '../repeat.ts';
import { sql, type Sql } from '../sql.ts';
import type { Connection } from './connection.ts';

const POLL_MS = 50;
const parseJob: (text: string) => Job = JSON.parse;

interface JobRow {
  id: number;
  job: string;
  attempts: number;
}

/** Polls the table of jobs. Returns the way to stop, which waits for the jobs under way. */
export function workOn(connection: Connection, now: Sql, runner: JobRunner): () => Promise<void> {
  const running = new Map<number, Promise<unknown>>();

  /** One that this process holds and is not running could not be marked as done. */
  const due = (): Sql => sql`SELECT id FROM troupe_jobs
    WHERE due_at <= ${now}
      AND (holder IS NULL OR holder = ${runner.process} OR holder NOT IN (SELECT id FROM (${runner.living()})))
      AND id NOT IN (SELECT value FROM json_each(${JSON.stringify([...running.keys()])}))
    ORDER BY due_at LIMIT ${JOB_CONCURRENCY - running.size}`;

  async function run({ id, job, attempts }: JobRow): Promise<void> {
    const backoffMs = Math.round(Math.exp(Math.min(attempts, 10)) * 1000);
    const ending = await runner.run(parseJob(job), attempts).then(
      () => sql`DELETE FROM troupe_jobs WHERE id = ${id}`,
      () => sql`UPDATE troupe_jobs SET holder = NULL, due_at = ${now} + ${backoffMs}
        WHERE id = ${id} AND holder = ${runner.process}`,
    );
    await connection.transaction(() => connection.all(ending));
  }

  async function poll(): Promise<void> {
    // Reading first spares an idle store the write lock.
    if (connection.all(due()).length === 0) return;
    const rows = await connection.transaction(() =>
      connection.all<JobRow>(sql`UPDATE troupe_jobs SET holder = ${runner.process}, attempts = attempts + 1
        WHERE id IN (${due()}) RETURNING id, job, attempts`),
    );
    for (const row of rows) {
      const forget = (): boolean => running.delete(row.id);
      running.set(row.id, run(row).then(forget, forget));
    }
  }

  const loops = [repeat(POLL_MS, poll), repeat(SWEEP_MS, () => runner.sweep())];
  return async () => {
    await Promise.all(loops.map((stop) => stop()));
    await Promise.all(running.values());
  };
}
