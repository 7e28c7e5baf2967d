import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';
import { describe, expect, test } from 'vitest';
import { StoreError, StoreUnavailable } from '../../src/store/errors.ts';
import { MIGRATIONS } from '../../src/store/migrations.ts';
import { connectStore } from '../../src/store/open.ts';
import type { StoreChange } from '../../src/store/store.ts';
import { folderWith } from '../support/folder.ts';
import {
  answer,
  begin,
  channel,
  emptyPlace,
  eventually,
  execute,
  key,
  leaseNew,
  message,
  open,
  postgres,
  select,
  work,
} from './stores.ts';

async function refusalOf(location: string) {
  const error = await connectStore(location).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(StoreError);
  expect(String(error)).not.toContain('secret');
  return String(error);
}

describe('sqlite', () => {
  test('a store of version 1 opens, and goes on', async (context) => {
    const place = await emptyPlace('sqlite', context);
    await execute(place, readFileSync('test/store/fixtures/v1.sql', 'utf8'));
    const store = await open(place);
    // 0.1.0 knows only version 1, and so refuses it from now on.
    expect(await select(place, 'SELECT version FROM troupe_migrations')).toEqual(
      MIGRATIONS.sqlite.map((_, at) => ({ version: at + 1 })),
    );
    expect(await store.entries('first', 0, 9)).toEqual([{ kind: 'user', text: 'Hello' }]);
    expect(await store.deployment('bank')).toEqual(new Uint8Array([80, 75]));
    expect(await store.undelivered(key)).toMatchObject({ turn: 1, channel });
    const lease = (await store.acquire(key))!;
    expect(lease).toMatchObject({ turn: 2, attempts: 2, journal: { pay: { tool: 'pay' } } });
    expect(lease.conversation.state.summaries).toEqual({ teller: { text: 'Greeted.', upTo: 1 } });
    const done = new Set();
    await work(store, {
      timer: async () => void done.add('timer'),
      deliver: async () => void done.add('deliver'),
    });
    await eventually(() => done.size).toBe(2);
  });

  test('only its owner can read the file and its log', async () => {
    const path = join(folderWith(), 'new', 'troupe.db');
    await begin(await open(path));
    const modes = readdirSync(dirname(path)).map(
      (name) => statSync(join(dirname(path), name)).mode & 0o777,
    );
    expect(modes).toEqual([0o600, 0o600, 0o600]);
  });

  test('a store in memory is its own', async () => {
    await begin(await open(':memory:'));
    expect(await (await open(':memory:')).get(key)).toBeUndefined();
  });

  test('a wrong place is refused, and left as it was', async () => {
    const text = 'These are my notes.\n'.repeat(50);
    const folder = folderWith({ 'notes.txt': text });
    expect(await refusalOf(join(folder, 'notes.txt'))).toContain('is not a SQLite database');
    expect(await refusalOf(join(folder, 'notes.txt', 'a.db'))).toContain(
      'Name a file that you may write',
    );
    expect(await refusalOf(folder)).toContain('is a folder');
    expect(await refusalOf('mysql://ada:secret@127.0.0.1/bank')).toContain('postgres://');
    expect(readFileSync(join(folder, 'notes.txt'), 'utf8')).toBe(text);
  });

  test('a file that stays locked can be read, and is unavailable for writing', async (context) => {
    const place = await emptyPlace('sqlite', context);
    const store = await open(place);
    await begin(store);
    const other = new Database(place);
    other.exec('BEGIN IMMEDIATE');
    expect(await store.get(key)).toMatchObject(key);
    await expect(store.accept(key, message('one'))).rejects.toThrow(StoreUnavailable);
    const accepted = store.accept(key, message('one'));
    other.exec('ROLLBACK');
    expect(await accepted).toEqual({ status: 'new', turn: 1 });
  });
});

describe('postgres', () => {
  test('a wrong URL is refused, without its password', async (context) => {
    const { url } = await postgres(context);
    expect(await refusalOf(url.replace('throwaway', 'wrong'))).toContain(
      'Check the user and password',
    );
    expect(await refusalOf(`${url}x`)).toContain('Create the database');
    expect(await refusalOf(url.replace('throwaway', '1/'))).toContain('percent-encoded');
    expect(await refusalOf(url.replace('throwaway', '#'))).toContain('percent-encoded');
    await execute(url, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
    expect(await refusalOf(url.replace(/postgres$/, 'latin'))).toContain('--encoding UTF8');
  });

  test('the jobs of version 1 keep their time, attempts and holder', async (context) => {
    const place = await emptyPlace('postgres', context);
    // The columns of Graphile Worker 0.17 that the migration reads.
    await execute(
      place,
      `${MIGRATIONS.postgres[0]}
      INSERT INTO troupe_migrations VALUES (1);
      INSERT INTO troupe_processes VALUES ('old', 'pool-1', 0);
      CREATE SCHEMA troupe_jobs;
      CREATE TABLE troupe_jobs._private_tasks ();
      CREATE TABLE troupe_jobs._private_jobs
        (key text, payload json, run_at timestamptz, attempts smallint, locked_by text);
      INSERT INTO troupe_jobs._private_jobs VALUES
        ('deliver:locked:1', '{"turn":1}', to_timestamp(1), 14, 'pool-1'),
        ('deliver:retrying:2', '{"turn":2}', to_timestamp(2), 3, NULL),
        ('timer:pending', '{"at":4001}', to_timestamp(4.001), 0, NULL),
        (NULL, '{"at":3000}', to_timestamp(3), 14, 'pool-1'),
        ('sweep', '{}', now(), 0, NULL)`,
    );
    await open(place);
    expect(
      await select(
        place,
        'SELECT name, job, due_at, attempts, holder FROM troupe_jobs ORDER BY due_at',
      ),
    ).toEqual([
      { name: 'deliver:locked:1', job: '{"turn":1}', due_at: '1000', attempts: 14, holder: 'old' },
      { name: 'deliver:retrying:2', job: '{"turn":2}', due_at: '2000', attempts: 3, holder: null },
      { name: 'timer:pending', job: '{"at":4001}', due_at: '4001', attempts: 0, holder: null },
    ]);
    expect(await select(place, "SELECT FROM pg_namespace WHERE nspname = 'troupe_jobs'")).toEqual(
      [],
    );
  });

  test('after a crash of the database, leases, jobs and notifications go on', async (context) => {
    const cluster = await postgres(context);
    const place = await cluster.database();
    const [one, two] = [await open(place), await open(place)];
    const changes: StoreChange[] = [];
    two.watch((each) => changes.push(each));
    await eventually(() => changes.pop()).toEqual({ kind: 'unknown' });
    await begin(one, { channel });
    await answer(one, await leaseNew(one, 'one'));
    const lease = await leaseNew(one, 'two');

    // The first delivery ends while there is no database to record that in.
    const delivered = new Set();
    let sweeps = 0;
    let crashed: Promise<void> | undefined;
    await work(two, {
      // So does a sweep.
      async recover() {
        sweeps += 1;
        await eventually(() => delivered.has(1)).toBe(true);
      },
      async deliver(_, turn) {
        await eventually(() => sweeps).toBeGreaterThan(0);
        await (crashed ??= cluster.crash());
        delivered.add(turn);
      },
    });
    await eventually(() => delivered.has(1)).toBe(true);
    await expect(one.ping()).rejects.toThrow(StoreUnavailable);
    await expect(answer(one, lease)).rejects.toThrow(StoreUnavailable);
    expect(await refusalOf(place)).toContain('Check that PostgreSQL is running');
    await sleep(800);
    await cluster.restart();

    await eventually(() => changes).toContainEqual({ kind: 'unknown' });
    expect(await answer(one, lease)).toEqual({ hasMore: false });
    await eventually(() => changes).toContainEqual({ kind: 'answered', key });
    await eventually(() => delivered.has(2)).toBe(true);
  });
});
