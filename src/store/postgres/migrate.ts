import { runMigrations } from 'graphile-worker';
import type pg from 'pg';
import { StoreError } from '../errors.ts';
import { migrationFrom } from '../migrations.ts';
import { ENGINE } from './jobs.ts';
import { openPool } from './pool.ts';

/** "troupe" in ASCII. */
const LOCK = 0x74726f757065;

/** Brings Troupe's tables and the job engine's up to date, one process at a time. */
export async function migrate(url: string, place: string): Promise<void> {
  // Building an index may take long, and so may waiting for the process that does.
  const pool = openPool(url, { max: 2, statement_timeout: 0, query_timeout: 0 });
  try {
    const client = await pool.connect();
    try {
      await requireUnicode(client, place);
      await client.query('SELECT pg_advisory_lock($1)', [LOCK]);
      const migration = migrationFrom(await versionOf(client), 'postgres', place);
      await runMigrations({ ...ENGINE, pgPool: pool });
      // Statements that are sent together are one transaction.
      await client.query(migration);
    } finally {
      client.release();
    }
  } finally {
    // This also gives up the lock.
    await pool.end();
  }
}

async function requireUnicode(client: pg.PoolClient, place: string): Promise<void> {
  const { rows } = await client.query<{ server_encoding: string }>('SHOW server_encoding');
  const encoding = rows[0]?.server_encoding;
  if (encoding === 'UTF8') return;
  throw new StoreError(
    `The store ${place} has the encoding ${String(encoding)}, which can't hold all text. Make a database with \`createdb --encoding UTF8 --template template0 NAME\`.`,
  );
}

async function versionOf(client: pg.PoolClient): Promise<number> {
  const found = await client.query("SELECT WHERE to_regclass('troupe_migrations') IS NOT NULL");
  if (found.rowCount === 0) return 0;
  const { rows } = await client.query<{ max: number }>(
    'SELECT max(version) FROM troupe_migrations',
  );
  return rows[0]?.max ?? 0;
}
