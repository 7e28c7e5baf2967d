import { setTimeout as sleep } from 'node:timers/promises';
import type { Dialect, Driver } from './driver.ts';
import { RetryLater } from './errors.ts';
import type { Heartbeat } from './heartbeat.ts';
import { repeat } from './repeat.ts';
import { isExpired, keyOf } from './rows.ts';
import { sql, type Sql } from './sql.ts';
import type { ConversationKey, JobHandlers } from './store.ts';

/** They take about 29 hours. */
const MAX_ATTEMPTS = 14;
const MAX_BACKOFF_MS = 6 * 60 * 60_000;
const JITTER = 0.1;
const CONCURRENCY = 16;
const TICK_MS = 50;
/** A job that outlasts this at a shutdown is left to another process. */
const STOP_MS = 5000;
/** A delivery waits up to a second for earlier turns to be sent, which is cheaper than a retry. */
const ORDER_CHECKS = 10;
const ORDER_CHECK_MS = 100;

/** A stored format. It holds nothing that a user has said. */
type Job =
  | { kind: 'timer'; stateId: string; at: number }
  | { kind: 'deliver'; stateId: string; turn: number };

/** Jobs of one sort. Each lane has a runner of its own, so one that is stuck holds up no other. */
export interface JobLane {
  name: 'turns' | 'webhooks';
  /** A condition on the jobs that this process can run. */
  only?: Sql;
  /** `again`: the job has more to do. It rejects to be retried after a backoff. */
  run(job: string, attempts: number): Promise<'done' | 'again'>;
}

interface JobRow {
  name: string;
  job: string;
  attempts: number;
}

const parseJob: (text: string) => Job = JSON.parse;

/** A statement to follow a `head`. A conversation has one timer, so a new one replaces the old. */
export function scheduleJob({ now }: Dialect, job: Job): Sql {
  const [name, dueAt] =
    job.kind === 'timer'
      ? [`timer:${job.stateId}`, Math.ceil(job.at)]
      : [`deliver:${job.stateId}:${job.turn}`, now];
  return sql`INSERT INTO troupe_jobs (name, job, due_at)
    SELECT ${name}, ${JSON.stringify(job)}, ${dueAt} FROM head WHERE true
    ON CONFLICT (name) DO UPDATE
    SET job = excluded.job, due_at = excluded.due_at, attempts = 0, holder = NULL`;
}

/** Ends the backoff of the next delivery. It follows a `head` with `state_id` and `delivered`. */
export function expediteNextDelivery({ now }: Dialect): Sql {
  return sql`UPDATE troupe_jobs SET due_at = ${now}
    WHERE name = (SELECT 'deliver:' || state_id || ':' || CAST(delivered + 1 AS integer) FROM head)`;
}

/**
 * Polls a lane of jobs and runs those that are due. A job is leased as a turn is: it belongs
 * to its `holder` for as long as that process has a heartbeat.
 */
export class JobRunner {
  readonly #driver: Driver;
  readonly #heartbeat: Heartbeat;
  readonly #lane: JobLane;
  /** By name. These promises never reject. */
  readonly #running = new Map<string, Promise<unknown>>();
  readonly #stopPolling: () => Promise<void>;
  #nextPollAt = 0;

  constructor(driver: Driver, heartbeat: Heartbeat, lane: JobLane) {
    this.#driver = driver;
    this.#heartbeat = heartbeat;
    this.#lane = lane;
    this.#stopPolling = repeat(TICK_MS, (stopping) => this.#poll(stopping));
  }

  /** This process may have made a job due, so the next tick looks for it. */
  wake(): void {
    this.#nextPollAt = 0;
  }

  /** Waits a while for the jobs that are running. */
  async stop(): Promise<void> {
    const stopped = this.#stopPolling().then(() => Promise.all(this.#running.values()));
    await Promise.race([stopped, sleep(STOP_MS, undefined, { ref: false })]);
  }

  async #poll(stopping: AbortSignal): Promise<void> {
    if (performance.now() < this.#nextPollAt) return;
    this.#nextPollAt = performance.now() + this.#driver.dialect.jobPollMs - TICK_MS;
    // Reading first means that an idle store takes no write lock.
    if ((await this.#driver.read(this.#selectDue())).length === 0) return;
    while (!stopping.aborted) {
      const free = CONCURRENCY - this.#running.size;
      const rows = await this.#driver.execute<JobRow>(sql`
        WITH due AS MATERIALIZED (${this.#selectDue()} ${this.#driver.dialect.skipLocked})
        UPDATE troupe_jobs SET holder = ${this.#heartbeat.process}, attempts = attempts + 1
        WHERE name IN (SELECT name FROM due) RETURNING name, job, attempts`);
      for (const row of rows) {
        const forget = (): boolean => this.#running.delete(row.name);
        this.#running.set(row.name, this.#run(row).then(forget, forget));
      }
      if (rows.length < free) return;
      // More may be due, so go on as soon as there is room.
      if (this.#running.size === CONCURRENCY) await Promise.race(this.#running.values());
    }
  }

  /** Includes jobs that this process holds but is not running: a write about them was lost. */
  #selectDue(): Sql {
    const { dialect } = this.#driver;
    const running = Object.fromEntries([...this.#running.keys()].map((name) => [name, true]));
    return sql`SELECT name FROM troupe_jobs
      WHERE lane = ${this.#lane.name} AND due_at <= ${dialect.now}
        AND (holder = ${this.#heartbeat.process} OR ${this.#heartbeat.hasNoLiveHolder()})
        AND name NOT IN (SELECT key FROM ${dialect.rows(JSON.stringify(running))})
        AND ${this.#lane.only ?? sql`true`}
      ORDER BY due_at LIMIT ${CONCURRENCY - this.#running.size}`;
  }

  async #run({ name, job, attempts }: JobRow): Promise<void> {
    const { now } = this.#driver.dialect;
    const result = await this.#lane.run(job, attempts).catch((error: unknown) => ({ error }));
    // If the job has been taken over meanwhile, or its timer replaced, this matches nothing.
    const isHeld = sql`name = ${name} AND holder = ${this.#heartbeat.process}`;
    const deleteUnchanged = sql`DELETE FROM troupe_jobs WHERE ${isHeld} AND job = ${job} RETURNING name`;
    if (result !== 'done' || (await this.#driver.execute(deleteUnchanged)).length === 0) {
      const next =
        typeof result === 'string'
          ? sql`attempts = 0, due_at = ${now}`
          : sql`due_at = ${now} + ${backoffMs(attempts, result.error)}`;
      await this.#driver.execute(
        sql`UPDATE troupe_jobs SET holder = NULL, ${next} WHERE ${isHeld}`,
      );
    }
    this.wake();
  }
}

/** After its nth failure a job waits e^n seconds. The jitter spreads jobs that failed together. */
function backoffMs(attempts: number, error: unknown): number {
  const askedMs = error instanceof RetryLater ? error.waitMs : 0;
  const ms = Math.min(Math.max(Math.exp(attempts) * 1000, askedMs), MAX_BACKOFF_MS);
  return Math.round(ms * (1 + Math.random() * JITTER));
}

/** Timers, and replies to channels. */
export function turnLane(driver: Driver, handlers: JobHandlers): JobLane {
  async function handle(job: Job, isLast: boolean): Promise<void> {
    const key = await conversationOf(job);
    if (!key) return;
    if (job.kind === 'timer') await handlers.timer(key, job.at);
    else await handlers.deliver?.(key, job.turn, { isLast });
  }

  /** Undefined if the conversation is gone. */
  async function conversationOf(job: Job): Promise<ConversationKey | undefined> {
    for (let check = 1; ; check++) {
      const [row] = await driver.read<ConversationKey & { delivered: number }>(sql`
        SELECT bot, id, delivered FROM troupe_conversations
        WHERE state_id = ${job.stateId} AND NOT ${isExpired(driver.dialect)}`);
      const isEarly = row && job.kind === 'deliver' && row.delivered < job.turn - 1;
      if (!isEarly || check === ORDER_CHECKS) return row && keyOf(row);
      await sleep(ORDER_CHECK_MS);
    }
  }

  return {
    name: 'turns',
    ...(!handlers.deliver && { only: sql`name NOT LIKE 'deliver:%'` }),
    async run(job, attempts) {
      const isLast = attempts >= MAX_ATTEMPTS;
      try {
        await handle(parseJob(job), isLast);
      } catch (error) {
        if (!isLast) throw error;
      }
      return 'done';
    },
  };
}
