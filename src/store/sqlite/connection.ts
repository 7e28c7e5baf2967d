import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';
import { StoreError } from '../errors.ts';
import type { Sql } from '../sql.ts';
import { faultOf, isBusy } from './faults.ts';

/** SQLite waits for a lock on the event loop, so it waits briefly, and is asked again. */
const BLOCK_MS = 20;
const PATIENCE_MS = 5000;
const WRITES_PER_COMMIT = 256;

interface Write {
  /** Returns the way to tell its caller, once it is on disk. */
  run(): () => void;
  reject(error: Error): void;
}

/** One SQLite connection. Writes that come at the same moment share a commit, and so an fsync. */
export class Connection {
  readonly #database: Database.Database;
  readonly #path: string;
  /** A statement's native memory is freed only by the collector, so each is prepared once. */
  readonly #statements = new Map<string, Database.Statement>();
  readonly #queue: Write[] = [];
  #flushing: Promise<void> | undefined;
  #isClosed = false;

  constructor(path: string) {
    this.#path = path;
    this.#database = new Database(path);
    this.exec(`PRAGMA busy_timeout = ${BLOCK_MS}`);
  }

  /** This and `all` are for the steps given to `patiently` and `transaction`. */
  exec(script: string): void {
    this.#database.exec(script);
  }

  all<Row extends object>(query: Sql): Row[];
  all({ text, values }: Sql): unknown[] {
    const statement = this.#statements.get(text) ?? this.#database.prepare(text);
    this.#statements.set(text, statement);
    return statement.all(values);
  }

  /** Runs a step, and again for as long as the file may reasonably be busy. */
  async patiently<T>(step: () => T): Promise<T> {
    const deadline = performance.now() + PATIENCE_MS;
    for (;;) {
      // The native module aborts the process if it is used after closing.
      if (this.#isClosed) throw new StoreError(`The store ${this.#path} has been closed.`);
      try {
        return step();
      } catch (error) {
        if (!isBusy(error) || performance.now() > deadline) throw faultOf(error, this.#path);
      }
      await sleep(Math.random() * BLOCK_MS);
    }
  }

  transaction<T>(step: () => T, { isUrgent = false } = {}): Promise<T> {
    return new Promise((resolve, reject) => {
      const run = (): (() => void) => {
        const result = step();
        return () => resolve(result);
      };
      this.#queue[isUrgent ? 'unshift' : 'push']({ run, reject });
      this.#flushing ??= this.#flush();
    });
  }

  async close(): Promise<void> {
    await this.#flushing;
    // Its statements keep the file open until they are collected, so closing alone would leave the log full.
    await this.patiently(() => this.exec('PRAGMA wal_checkpoint(TRUNCATE)')).catch(() => undefined);
    this.#isClosed = true;
    this.#statements.clear();
    this.#database.close();
  }

  async #flush(): Promise<void> {
    while (this.#queue.length > 0) {
      await nextTick();
      const writes = this.#queue.splice(0, WRITES_PER_COMMIT);
      try {
        for (const tell of await this.patiently(() => this.#commit(writes))) tell();
      } catch (error) {
        for (const write of writes) write.reject(faultOf(error, this.#path));
      }
    }
    this.#flushing = undefined;
  }

  #commit(writes: Write[]): (() => void)[] {
    this.exec('BEGIN IMMEDIATE');
    try {
      const tells = writes.map((write) => this.#isolate(write));
      this.exec('COMMIT');
      return tells;
    } finally {
      if (this.#database.inTransaction) this.exec('ROLLBACK');
    }
  }

  /** A write that fails takes no other with it, unless SQLite has ended the whole transaction. */
  #isolate(write: Write): () => void {
    this.exec('SAVEPOINT write');
    try {
      const tell = write.run();
      this.exec('RELEASE write');
      return tell;
    } catch (error) {
      if (!this.#database.inTransaction) throw error;
      this.exec('ROLLBACK TO write; RELEASE write');
      return () => write.reject(faultOf(error, this.#path));
    }
  }
}
