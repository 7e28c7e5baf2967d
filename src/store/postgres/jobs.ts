import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  Logger,
  runTaskList,
  type Task,
  type WorkerEvents,
  type WorkerPool,
} from 'graphile-worker';
import type pg from 'pg';
import { JOB_CONCURRENCY, SWEEP_MS, type Job, type JobRunner } from '../driver.ts';
import { repeat } from '../repeat.ts';
import { sql, type Sql } from '../sql.ts';

export const ENGINE = { schema: 'troupe_jobs', logger: new Logger(() => () => undefined) };

/** While the database is away, the engine would wait minutes for it before it stopped. */
const STOP_MS = 5000;
const parseJob: (text: string) => Job = JSON.parse;

/** Runs jobs on Graphile Worker. Resolves to the way to stop. */
export async function workOn(
  pool: pg.Pool,
  query: (statement: Sql) => Promise<unknown>,
  runner: JobRunner,
): Promise<() => Promise<void>> {
  const running = new Set<string>();
  let workers: WorkerPool | undefined;
  let hasGivenUp = false;

  const task: Task = async (payload, { job }) => {
    running.add(job.id);
    try {
      if (job.task_identifier === 'sweep') await runner.sweep();
      else await runner.run(parseJob(JSON.stringify(payload)), job.attempts);
    } catch (cause) {
      // The engine keeps the message, and a channel's own might quote a user.
      throw new Error('It is to be tried again.', { cause });
    } finally {
      running.delete(job.id);
    }
  };

  async function tend(): Promise<void> {
    // The engine gives up when it can't record a job's end, and after several its shutdown never ends.
    if (!workers || (hasGivenUp && running.size === 0)) {
      hasGivenUp = false;
      const tasks = { timer: task, deliver: task, sweep: task };
      workers = startWorkers(pool, tasks, () => (hasGivenUp = true));
    }
    const { id } = workers;
    await runner.vouchFor(id);
    await query(freeOrphans(runner, id, [...running]));
    await query(sql`SELECT troupe_jobs.add_job('sweep', job_key => 'sweep', priority => -1)`);
  }

  await tend().catch(() => undefined);
  const stopTending = repeat(SWEEP_MS, tend);
  return async () => {
    await stopTending();
    const stopped = Promise.allSettled([workers?.gracefulShutdown()]);
    await Promise.race([stopped, sleep(STOP_MS, undefined, { ref: false })]);
  };
}

function startWorkers(
  pool: pg.Pool,
  tasks: Record<Job['kind'] | 'sweep', Task>,
  onShutdown: () => void,
): WorkerPool {
  const events: WorkerEvents = new EventEmitter();
  const workers = runTaskList(
    {
      ...ENGINE,
      events,
      concurrency: JOB_CONCURRENCY,
      pollInterval: 1000,
      noHandleSignals: true,
      // Unbatched, a failure to record a job's end is an unhandled rejection.
      preset: { worker: { completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
    },
    tasks,
    pool,
  );
  events.once('pool:gracefulShutdown', onShutdown);
  workers.promise.catch(() => undefined);
  // It looks its tasks up once, and keeps even a failure to do so.
  const giveUp = (): void => void Promise.allSettled([workers.gracefulShutdown()]);
  const carryOn = (): void => void events.off('worker:getJob:error', giveUp);
  events.once('worker:getJob:error', giveUp);
  events.once('worker:getJob:empty', carryOn).once('job:start', carryOn);
  return workers;
}

/**
 * Left alone, the engine frees a dead process's jobs after four hours. Its `force_unlock_workers`
 * can't free just the job that a live process was given as the connection broke, nor give back a
 * last attempt. So this writes its table, and package.json holds it to one minor version.
 */
function freeOrphans(runner: JobRunner, jobPool: string, running: string[]): Sql {
  return sql`UPDATE troupe_jobs._private_jobs
    SET locked_at = NULL, locked_by = NULL, attempts = least(attempts, max_attempts - 1)
    WHERE locked_at < now() - interval '2 seconds' AND CASE WHEN locked_by = ${jobPool}
      THEN id <> ALL (CAST(${`{${running.join()}}`} AS bigint[]))
      ELSE NOT EXISTS (SELECT FROM (${runner.living()}) AS living WHERE job_pool = locked_by) END`;
}
