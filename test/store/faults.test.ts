import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';
import { describe, expect, test } from 'vitest';
import { StoreError, StoreUnavailable } from '../../src/store/errors.ts';
import { openStore } from '../../src/store/open.ts';
import type { StoreChange } from '../../src/store/store.ts';
import { folderWith } from '../support/folder.ts';
import {
  answer,
  begin,
  channel,
  claimNew,
  emptyPlace,
  eventually,
  execute,
  key,
  message,
  open,
  postgres,
  work,
} from './stores.ts';

async function refusalOf(location: string) {
  const error = await openStore(location).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(StoreError);
  expect(String(error)).not.toContain('secret');
  return String(error);
}

describe('sqlite', () => {
  test('a store of version 1 opens, and goes on', async (context) => {
    const place = await emptyPlace('sqlite', context);
    await execute(place, readFileSync('test/store/fixtures/v1.sql', 'utf8'));
    const store = await open(place);
    expect(await store.entries('first', 0, 9)).toEqual([{ kind: 'user', text: 'Hello' }]);
    expect(await store.deployment('bank')).toEqual(new Uint8Array([80, 75]));
    expect(await store.undelivered(key)).toMatchObject({ turn: 1, channel });
    const claim = (await store.acquire(key))!;
    expect(claim).toMatchObject({ turn: 2, attempts: 2, journal: { pay: { tool: 'pay' } } });
    expect(claim.conversation.state.summaries).toEqual({ teller: { text: 'Greeted.', upTo: 1 } });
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

  test('after a crash of the database, claims, jobs and news go on', async (context) => {
    const cluster = await postgres(context);
    const place = await cluster.database();
    const [one, two] = [await open(place), await open(place)];
    const news: StoreChange[] = [];
    two.watch((each) => news.push(each));
    await eventually(() => news.pop()).toEqual({ kind: 'unknown' });
    await begin(one, { channel });
    await answer(one, await claimNew(one, 'one'));
    const claim = await claimNew(one, 'two');

    // The first delivery ends while there is no database to record that in.
    const delivered = new Set();
    let sweeps = 0;
    let crashed: Promise<void> | undefined;
    await work(two, {
      // So do three sweeps, one after the other, which wedges the engine's own shutdown.
      async recover() {
        const place = (sweeps += 1);
        await eventually(() => delivered.has(1)).toBe(true);
        await sleep(200 * place);
      },
      async deliver(_, turn) {
        await eventually(() => sweeps).toBeGreaterThan(2);
        await (crashed ??= cluster.crash());
        delivered.add(turn);
      },
    });
    await eventually(() => delivered.has(1)).toBe(true);
    await expect(one.ping()).rejects.toThrow(StoreUnavailable);
    await expect(answer(one, claim)).rejects.toThrow(StoreUnavailable);
    expect(await refusalOf(place)).toContain('Check that PostgreSQL is running');
    await sleep(200 * (sweeps + 1));
    await cluster.restart();

    await eventually(() => news).toContainEqual({ kind: 'unknown' });
    expect(await answer(one, claim)).toEqual({ hasMore: false });
    await eventually(() => news).toContainEqual({ kind: 'answered', key });
    await eventually(() => delivered.has(2)).toBe(true);
  });
});
