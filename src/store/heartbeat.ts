import { randomUUID } from 'node:crypto';
import type { Driver } from './driver.ts';
import { repeat } from './repeat.ts';
import { sql, type Sql } from './sql.ts';

const BEATS_PER_LEASE = 6;

/** This process's row. While it is renewed, all that the process has claimed stays its own. */
export class Heartbeat {
  readonly process = randomUUID();
  readonly #driver: Driver;
  readonly #leaseMs: number;
  #jobPool: string | undefined;
  #started: Promise<void> | undefined;
  #stop: (() => Promise<void>) | undefined;
  #lastBeat = 0;
  /** From the last beat before one failed, until the others have had time to beat again too. */
  #outage = { from: 0, until: 0 };

  constructor(driver: Driver, leaseMs: number) {
    this.#driver = driver;
    this.#leaseMs = leaseMs;
  }

  /** Resolves once the row exists. */
  start(): Promise<void> {
    this.#started ??= this.#beat().then(
      () => {
        this.#stop = repeat(this.#leaseMs / BEATS_PER_LEASE, () => this.#beat(), { ref: false });
      },
      (error: unknown) => {
        this.#started = undefined;
        throw error;
      },
    );
    return this.#started;
  }

  async vouchFor(jobPool: string): Promise<void> {
    if (jobPool === this.#jobPool) return;
    this.#jobPool = jobPool;
    await this.#beat();
  }

  /** Selects the processes that are alive. Time in which the database was away counts against none. */
  living(): Sql {
    const now = performance.now();
    const grace = now < this.#outage.until ? Math.ceil(now - this.#outage.from) : 0;
    return sql`SELECT id, job_pool FROM troupe_processes
      WHERE alive_until > ${this.#driver.dialect.now} - ${grace}`;
  }

  /** Frees the process's claims at once, or if the database is away, when the lease ends. */
  async stop(): Promise<void> {
    await this.#started?.catch(() => undefined);
    if (!this.#stop) return;
    await this.#stop();
    const longDead = sql`alive_until < ${this.#driver.dialect.now} - 86400000`;
    await this.#driver
      .writeUrgently(sql`DELETE FROM troupe_processes WHERE id = ${this.process} OR ${longDead}`)
      .catch(() => undefined);
  }

  async #beat(): Promise<void> {
    try {
      await this.#driver.writeUrgently(sql`
        INSERT INTO troupe_processes (id, job_pool, alive_until)
        VALUES (${this.process}, ${this.#jobPool}, ${this.#driver.dialect.now} + ${this.#leaseMs})
        ON CONFLICT (id) DO UPDATE SET job_pool = excluded.job_pool, alive_until = excluded.alive_until`);
    } catch (error) {
      if (performance.now() > this.#outage.until) this.#outage.from = this.#lastBeat;
      this.#outage.until = Infinity;
      throw error;
    }
    this.#lastBeat = performance.now();
    this.#outage.until = Math.min(this.#outage.until, this.#lastBeat + this.#leaseMs / 2);
  }
}
