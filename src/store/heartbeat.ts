import { randomUUID } from 'node:crypto';
import type { Driver } from './driver.ts';
import { repeat } from './repeat.ts';
import { sql, type Sql } from './sql.ts';

const BEATS_PER_LEASE = 6;
const DAY_MS = 86_400_000;

/** Renews this process's row in `troupe_processes`, and with it every lease that the process holds. */
export class Heartbeat {
  readonly process = randomUUID();
  readonly #driver: Driver;
  readonly #leaseMs: number;
  #started: Promise<void> | undefined;
  #stop: (() => Promise<void>) | undefined;
  #lastBeat = 0;
  /** Starts at the last beat before a failure. Ends when other processes have had time to beat again. */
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

  /** A condition on a row's `holder`. Time in which the database was down does not end a lease. */
  hasNoLiveHolder(): Sql {
    const now = performance.now();
    const grace = now < this.#outage.until ? Math.ceil(now - this.#outage.from) : 0;
    return sql`(holder IS NULL OR holder NOT IN (
      SELECT id FROM troupe_processes WHERE alive_until > ${this.#driver.dialect.now} - ${grace}))`;
  }

  /** Releases the process's leases. If the database is down, they expire instead. */
  async stop(): Promise<void> {
    await this.#started?.catch(() => undefined);
    if (!this.#stop) return;
    await this.#stop();
    const longDead = sql`alive_until < ${this.#driver.dialect.now} - ${DAY_MS}`;
    await this.#write(
      sql`DELETE FROM troupe_processes WHERE id = ${this.process} OR ${longDead}`,
    ).catch(() => undefined);
  }

  #write(statement: Sql): Promise<unknown> {
    return this.#driver.execute(statement, { isUrgent: true });
  }

  async #beat(): Promise<void> {
    try {
      await this.#write(sql`
        INSERT INTO troupe_processes (id, alive_until)
        VALUES (${this.process}, ${this.#driver.dialect.now} + ${this.#leaseMs})
        ON CONFLICT (id) DO UPDATE SET alive_until = excluded.alive_until`);
    } catch (error) {
      if (performance.now() > this.#outage.until) this.#outage.from = this.#lastBeat;
      this.#outage.until = Infinity;
      throw error;
    }
    this.#lastBeat = performance.now();
    this.#outage.until = Math.min(this.#outage.until, this.#lastBeat + this.#leaseMs / 2);
  }
}
