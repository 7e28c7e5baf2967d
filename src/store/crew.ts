import { MOST_ATTEMPTS, type Crew, type Driver } from './driver.ts';
import type { Heartbeat } from './heartbeat.ts';
import { isExpired, keyOf } from './rows.ts';
import { sql } from './sql.ts';
import type { Jobs, Key } from './store.ts';

export function crewFor(
  jobs: Jobs,
  driver: Driver,
  heartbeat: Heartbeat,
  deleteExpired: () => Promise<void>,
): Crew {
  return {
    process: heartbeat.process,
    living: () => heartbeat.living(),
    vouchFor: (jobPool) => heartbeat.vouchFor(jobPool),

    async run(job, attempts) {
      const isLast = attempts >= MOST_ATTEMPTS;
      try {
        const [row] = await driver.read<Key>(sql`SELECT bot, id FROM troupe_conversations
          WHERE state_id = ${job.stateId} AND NOT ${isExpired(driver.dialect)}`);
        if (!row) return;
        if (job.kind === 'timer') await jobs.timer(keyOf(row), job.at);
        else await jobs.deliver(keyOf(row), job.turn, { isLast });
      } catch (error) {
        if (!isLast) throw error;
      }
    },

    async sweep() {
      await Promise.allSettled([jobs.recover(), deleteExpired()]);
    },
  };
}
