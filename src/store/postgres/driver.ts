import pg from 'pg';
import { MAX_JOB_ATTEMPTS, nameOf, type Dialect, type Driver } from '../driver.ts';
import { StoreError } from '../errors.ts';
import { sql, type Sql } from '../sql.ts';
import { faultOf, placeOf } from './faults.ts';
import { workOn } from './jobs.ts';
import { listen } from './listen.ts';
import { migrate } from './migrate.ts';
import { openPool } from './pool.ts';

const dialect: Dialect = {
  now: sql`CAST(floor(extract(epoch FROM now()) * 1000) AS bigint)`,
  forUpdate: sql`FOR NO KEY UPDATE`,
  rows: (packed) => sql`json_each_text(${packed})`,
  notify: (text) => sql`SELECT pg_notify('troupe', ${text}) FROM head`,
  schedule: (job, at) => sql`SELECT troupe_jobs.add_job(
    ${job.kind}, ${JSON.stringify(job)}, job_key => ${nameOf(job)}, max_attempts => ${MAX_JOB_ATTEMPTS},
    run_at => to_timestamp(CAST(${at} AS float8) / 1000)) FROM head`,
  hasten: (name) => sql`SELECT troupe_jobs.reschedule_jobs(ARRAY[id], run_at => now()),
    pg_notify('jobs:insert', '') FROM troupe_jobs.jobs WHERE key = ${name}`,
};

export async function openPostgres(url: string): Promise<Driver> {
  const place = placeOf(url);
  await migrate(url, place).catch((error: unknown) => Promise.reject(faultOf(error, place)));

  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const main = openPool(url, { max: 10, types });
  const urgent = openPool(url, { max: 1 });
  const jobs = openPool(url, { max: 4 });
  const prepared = new Map<string, { name: string; text: string }>();

  async function query<Row extends object>(pool: pg.Pool, { text, values }: Sql): Promise<Row[]> {
    if (pool.ending) throw new StoreError(`The store ${place} has been closed.`);
    const statement = prepared.get(text) ?? {
      name: `troupe${prepared.size}`,
      text: numbered(text),
    };
    prepared.set(text, statement);
    try {
      return (await pool.query<Row>({ ...statement, values })).rows;
    } catch (error) {
      throw faultOf(error, place);
    }
  }

  return {
    dialect,
    read: (statement) => query(main, statement),
    write: async <Row extends object>(head: Sql, ...then: Sql[]) =>
      (await query<Row>(main, joined(head, then)))[0],
    async writeUrgently(statement) {
      await query(urgent, statement);
    },
    listen: (hear) => listen(url, hear),
    work: (runner) => workOn(jobs, (statement) => query(jobs, statement), runner),
    async close() {
      await Promise.all([main, urgent, jobs].map((pool) => pool.end()));
    },
  };
}

/** One statement, so that a write is one round trip and no lock waits on this process. */
function joined(head: Sql, then: Sql[]): Sql {
  if (then.length === 0) return head;
  const steps = then.map(({ text }, index) => `step${index} AS (${text})`);
  // A step that only selects is not run unless it is read.
  const reads = then.map(({ text }, index) =>
    text.startsWith('SELECT') ? `, (SELECT count(*) FROM step${index}) AS step${index}` : '',
  );
  return {
    text: `WITH head AS (${head.text}), ${steps.join(', ')} SELECT *${reads.join('')} FROM head`,
    values: [head, ...then].flatMap(({ values }) => values),
  };
}

function numbered(text: string): string {
  let count = 0;
  return text.replaceAll('?', () => `$${++count}`);
}
