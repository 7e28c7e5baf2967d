import type { Sql } from './sql.ts';
import type { StoreChange } from './store.ts';

/** All that differs between the databases. It rejects as a `Store` does. */
export interface Driver {
  dialect: Dialect;
  read<Row extends object>(query: Sql): Promise<Row[]>;
  /**
   * Runs `head`, which gives one row at most, and `then` the others, all or nothing. They select from
   * that row as the table `head`, so they do nothing without it. They may not see each other's writes.
   */
  write<Row extends object>(head: Sql, ...then: Sql[]): Promise<Row | undefined>;
  /** A write that does not queue behind the others. */
  writeUrgently(statement: Sql): Promise<void>;
  /** Hears what `announce` says in any process, and undefined when some may have been missed. */
  listen(hear: (announcement: string | undefined) => void): () => Promise<void>;
  /** Starts the job engine. Resolves to the way to stop it. */
  work(runner: JobRunner): Promise<() => Promise<void>>;
  close(): Promise<void>;
}

export interface Dialect {
  /** By the database's clock, in milliseconds since 1970. */
  now: Sql;
  /** Ends a SELECT that keeps other writers from its rows. */
  forUpdate: Sql;
  /** What was `packed`, as a table of `key` and `value`. */
  rows(packed: string): Sql;
  /** This and the next two are statements that follow a `head`. */
  notify(announcement: string): Sql;
  /** Replaces a job of the same name. Without `at`, it is due at once. */
  schedule(job: Job, at?: number): Sql;
  /** Ends the backoff of the job with this name. */
  hasten(name: Sql): Sql;
}

/** The payload of a job is a stored format. It holds nothing that a user has said. */
export type Job =
  | { kind: 'timer'; stateId: string; at: number }
  | { kind: 'deliver'; stateId: string; turn: number };

export function nameOf(job: Job): string {
  return job.kind === 'timer' ? `timer:${job.stateId}` : `deliver:${job.stateId}:${job.turn}`;
}

/** After its nth failure a job waits e^n seconds, six hours at most, so these take 28 hours. */
export const MAX_JOB_ATTEMPTS = 14;
export const JOB_CONCURRENCY = 16;
export const SWEEP_MS = 1000;

/** What a job engine needs of the process that it runs in. */
export interface JobRunner {
  process: string;
  /** Selects the `id` and `job_pool` of each process that is alive. */
  living(): Sql;
  /** Has the heartbeat vouch for the name under which the engine locks jobs. */
  vouchFor(jobPool: string): Promise<void>;
  /** Rejects only if the job is to run again. */
  run(job: Job, attempts: number): Promise<void>;
  /** Recovery and expiry. It never rejects. */
  sweep(): Promise<void>;
}

export interface ChangeNotice {
  from: string;
  news: StoreChange;
}

/** A unique index has refused a row. */
export class UniqueViolation extends Error {
  override name = 'UniqueViolation';
}
