import { setTimeout as sleep } from 'node:timers/promises';
import { MAX_JOB_ATTEMPTS, type Driver, type Job, type JobRunner } from './driver.ts';
import type { Heartbeat } from './heartbeat.ts';
import { isExpired, keyOf } from './rows.ts';
import { sql } from './sql.ts';
import type { ConversationKey, JobHandlers } from './store.ts';

const LOOKS = 10;
const LOOK_MS = 100;

export function createJobRunner(
  jobs: JobHandlers,
  driver: Driver,
  heartbeat: Heartbeat,
  deleteExpired: () => Promise<void>,
): JobRunner {
  /** Undefined if it is gone. A delivery first waits a moment for earlier turns, to be spared a backoff. */
  async function conversationFor(job: Job): Promise<ConversationKey | undefined> {
    for (let look = 1; ; look++) {
      const [row] = await driver.read<ConversationKey & { delivered: number }>(sql`
        SELECT bot, id, delivered FROM troupe_conversations
        WHERE state_id = ${job.stateId} AND NOT ${isExpired(driver.dialect)}`);
      const isEarly = row && job.kind === 'deliver' && row.delivered < job.turn - 1;
      if (!isEarly || look === LOOKS) return row && keyOf(row);
      await sleep(LOOK_MS);
    }
  }

  return {
    process: heartbeat.process,
    living: () => heartbeat.living(),
    vouchFor: (jobPool) => heartbeat.vouchFor(jobPool),

    async run(job, attempts) {
      const isLast = attempts >= MAX_JOB_ATTEMPTS;
      try {
        const key = await conversationFor(job);
        if (!key) return;
        if (job.kind === 'timer') await jobs.timer(key, job.at);
        else await jobs.deliver(key, job.turn, { isLast });
      } catch (error) {
        if (!isLast) throw error;
      }
    },

    async sweep() {
      await Promise.allSettled([jobs.recover(), deleteExpired()]);
    },
  };
}
