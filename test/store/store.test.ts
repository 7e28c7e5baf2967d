import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { newState, type State, type TranscriptEntry } from '../../src/engine/state.ts';
import { LeaseLost } from '../../src/store/errors.ts';
import { MIGRATIONS } from '../../src/store/migrations.ts';
import { connectStore } from '../../src/store/open.ts';
import type { JournalEntry, StoreChange } from '../../src/store/store.ts';
import {
  answer,
  begin,
  channel,
  emptyPlace,
  ENGINES,
  eventually,
  execute,
  key,
  leaseNew,
  message,
  open,
  select,
  work,
} from './stores.ts';

const AWKWARD = '\ufeffa\0b \ud800 \udfff 🎭 "\'\\u0000 ? $1 %';
const note: JournalEntry = { kind: 'tool', tool: 'pay', idempotencyKey: 'k' };
const said = (text: string): TranscriptEntry => ({ kind: 'user', text });
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

describe.each(ENGINES)('%s', (engine) => {
  test('any text comes back as it was, and JSON in its order', async (context) => {
    const store = await open(await emptyPlace(engine, context));
    const odd = { bot: AWKWARD, id: AWKWARD };
    const results = { zebra: { b: 1, a: AWKWARD }, [AWKWARD]: {}, ant: {} };
    const summaries = { [AWKWARD]: { text: AWKWARD, upTo: 1 } };
    const state: State = { ...newState(AWKWARD), results, transcript: [said(AWKWARD)], summaries };
    await store.create(odd, { state, visitor: 'ab12', channel: { name: 'x', address: results } });
    await leaseNew(store, AWKWARD, odd).then((lease) =>
      store.writeJournal(lease, { [AWKWARD]: note }),
    );
    expect(await store.abandoned([AWKWARD], 9)).toEqual([]);

    const lease = (await store.acquire(odd))!;
    expect(lease).toMatchObject({ turn: 1, attempts: 2, message: message(AWKWARD) });
    expect(lease.journal).toEqual({ [AWKWARD]: note });
    expect(lease.conversation).toMatchObject({ ...odd, visitor: 'ab12', entries: 1 });
    expect(JSON.stringify(lease.conversation.state)).toBe(
      JSON.stringify({ ...state, transcript: undefined }),
    );

    // Only what is new is written, so the first entry stays.
    await answer(store, lease, {
      transcript: [said('changed'), said('two')],
      timer: { at: 1, fired: 0 },
    });
    expect(await store.entries(AWKWARD, 0, 9)).toEqual([said(AWKWARD), said('two')]);
    expect(await store.entries(AWKWARD, 1, 2)).toEqual([said('two')]);
    expect((await store.undelivered(odd))?.channel.address).toEqual(results);
    expect((await leaseNew(store, 'next', odd)).journal).toEqual({});
  });

  test('conversations are listed in pages, and deleted whole', async (context) => {
    const store = await open(await emptyPlace(engine, context));
    const keys = [{ bot: 'bank', id: 'Zed' }, key, { bot: 'shop', id: 'ada' }];
    for (const each of keys.toReversed()) await begin(store, {}, each);
    expect(await store.create(key, { state: newState('other') })).toBe(false);
    expect(await store.list({ limit: 2 })).toMatchObject(keys.slice(0, 2));
    expect(await store.list({ after: key, limit: 2 })).toMatchObject(keys.slice(2));
    expect(await store.list({ bot: 'bank', after: keys[0]!, limit: 9 })).toMatchObject([key]);

    const lease = await leaseNew(store, 'one');
    expect([await store.delete(key), await store.delete(key)]).toEqual([true, false]);
    expect(await store.answered(key, 0, 9)).toBeUndefined();
    expect(await store.accept(key, message('two'))).toEqual({ status: 'missing' });
    await begin(store);
    expect((await leaseNew(store, 'one')).turn).toBe(1);
    await expect(store.writeJournal(lease, { note })).rejects.toThrow(LeaseLost);
    await expect(answer(store, lease)).rejects.toThrow(LeaseLost);
  });

  test('an idle conversation expires, unless a turn waits, and can begin anew', async (context) => {
    const place = await emptyPlace(engine, context);
    const [store, other] = [await open(place), await open(place)];
    await begin(store, { idleSeconds: 3600 });
    const lease = await leaseNew(store, 'one');
    expect(await store.expire(key, 0)).toBe(true);
    expect(await store.get(key)).toMatchObject({ idleSeconds: 0 });
    await answer(store, lease);
    expect(await store.get(key)).toBeUndefined();
    expect(await store.list({ limit: 9 })).toEqual([]);
    expect(await store.expire(key, null)).toBe(false);
    expect(await store.accept(key, message('two'))).toEqual({ status: 'missing' });

    await begin(store, { idleSeconds: 0 });
    const changes: StoreChange[] = [];
    other.watch((each) => changes.push(each));
    await work(store);
    await eventually(() => changes).toContainEqual({ kind: 'deleted', key });
  });

  test('two stores that race queue each message once, and answer it once', async (context) => {
    const place = await emptyPlace(engine, context);
    const stores = await Promise.all([open(place), open(place), open(place)]);
    const created = stores.map((store, index) =>
      store.create(key, { state: newState(`s${index}`) }),
    );
    expect((await Promise.all(created)).filter(Boolean)).toHaveLength(1);

    const all = await Promise.all(
      upTo(10).flatMap((n) => stores.map((store) => store.accept(key, message(`m${n}`), 10))),
    );
    expect(all.filter(({ status }) => status === 'new')).toHaveLength(10);
    expect(all.filter(({ status }) => status === 'repeat')).toHaveLength(20);
    expect(await stores[0].accept(key, message('more'), 10)).toEqual({ status: 'refused' });

    for (const turn of upTo(10)) {
      const leases = await Promise.all(stores.map((store) => store.acquire(key)));
      expect(leases.filter(Boolean)).toMatchObject([{ turn }]);
      const winner = leases.findIndex(Boolean);
      expect(await answer(stores[winner]!, leases[winner]!)).toEqual({ hasMore: turn < 10 });
      await expect(answer(stores[winner]!, leases[winner]!)).rejects.toThrow(LeaseLost);
    }
    expect(await stores[1].answered(key, 7, 2)).toMatchObject([{ turn: 8 }, { turn: 9 }]);
    expect(await stores[1].answered(key, 10, 2)).toEqual([]);
  });

  test('a message that comes during a commit is seen by one side or the other', async (context) => {
    const place = await emptyPlace(engine, context);
    const [one, two] = [await open(place), await open(place)];
    await begin(one);
    for (const round of upTo(15)) {
      const lease = await leaseNew(one, `first${round}`);
      const [taken, { hasMore }] = await Promise.all([
        leaseNew(two, `second${round}`),
        answer(one, lease),
      ]);
      expect(Boolean(taken) || hasMore).toBe(true);
      await answer(two, (await two.acquire(key))!);
    }
  });

  test('a lapsed lease goes to another, with every acknowledged note', async (context) => {
    const place = await emptyPlace(engine, context);
    const [one, two] = [await open(place, { leaseMs: 600_000 }), await open(place)];
    await begin(one);
    const lease = await leaseNew(one, 'pay');
    expect(await two.acquire(key)).toBeUndefined();
    await execute(place, 'UPDATE troupe_processes SET alive_until = 0');
    await one.writeJournal(lease, { lapsed: note });
    expect(await two.abandoned(['shop'], 9)).toEqual([]);
    expect(await two.abandoned(['shop', 'bank'], 9)).toEqual([key]);

    const write = (n: number) =>
      one.writeJournal(lease, { [n]: note }).then(
        () => [`${n}`],
        () => [],
      );
    const [early, taken, late] = [upTo(8).map(write), two.acquire(key), [9, 10, 11].map(write)];
    const acknowledged = (await Promise.all([...early, ...late])).flat();
    expect(Object.keys((await taken)!.journal)).toEqual([...acknowledged, 'lapsed']);
    await expect(one.writeJournal(lease, { note })).rejects.toThrow(LeaseLost);
    await expect(answer(one, lease)).rejects.toThrow(LeaseLost);

    await two.close();
    expect(await one.acquire(key)).toMatchObject({ turn: 1, attempts: 3 });
  });

  test('a commit keeps a summary that was written meanwhile', async (context) => {
    const store = await open(await emptyPlace(engine, context));
    const { id } = await begin(store);
    const lease = await leaseNew(store, 'one');
    const [older, newer] = [
      { text: 'old', upTo: 2 },
      { text: 'new', upTo: 4 },
    ];
    await store.saveSummaries(id, { a: newer, b: older });
    await answer(store, lease, { summaries: { a: older, b: newer } });
    await store.saveSummaries(id, { b: older });
    await store.saveSummaries('gone', { b: older });
    expect((await store.get(key))?.state.summaries).toEqual({ a: newer, b: newer });
  });

  test('a timer rings, and turns are delivered in order despite a failure', async (context) => {
    const store = await open(await emptyPlace(engine, context));
    await begin(store, { channel });
    const at = Date.now() + 200;
    await answer(store, await leaseNew(store, 'one'));
    await answer(store, await leaseNew(store, 'two'), { timer: { at, fired: 0 } });
    const [rung, sent]: unknown[][] = [[], []];
    await work(store, {
      timer: async (...args) => void rung!.push(args),
      async deliver(to, turn, { isLast }) {
        const next = (await store.undelivered(to))!;
        if (next.turn < turn) throw new Error('An earlier turn is unsent.');
        sent!.push([turn, next.parts, isLast]);
        const fails = turn === 1 && next.parts === 0;
        await store.delivered(to, turn, fails ? 1 : 'all');
        if (fails) throw new Error('The channel is down.');
      },
    });
    await eventually(() => store.undelivered(key)).toBeUndefined();
    expect(sent).toEqual([
      [1, 0, false],
      [1, 1, false],
      [2, 0, false],
    ]);
    expect(rung).toEqual([[key, at]]);
  });

  test('processes share a backlog of jobs, and run each once', async (context) => {
    const place = await emptyPlace(engine, context);
    const stores = [await open(place), await open(place), await open(place)];
    const ids = Array.from({ length: 100 }, (_, at) => `c${at}`);
    await Promise.all(
      ids.map(async (id) => {
        await begin(stores[0]!, { channel }, { bot: 'bank', id });
        await answer(stores[0]!, await leaseNew(stores[0]!, 'one', { bot: 'bank', id }));
      }),
    );
    const sent: string[] = [];
    let most = 0;
    await Promise.all(
      stores.map((store) => {
        let running = 0;
        return work(store, {
          async deliver({ id }) {
            most = Math.max(most, (running += 1));
            await sleep(100);
            running -= 1;
            sent.push(id);
          },
        });
      }),
    );
    await eventually(() => sent.length).toBeGreaterThanOrEqual(ids.length);
    await Promise.all(stores.map((store) => store.close()));
    expect(sent.sort()).toEqual(ids.sort());
    expect(most).toBeLessThanOrEqual(16);
  });

  test('a timer that is set while the last one rings is not lost', async (context) => {
    const store = await open(await emptyPlace(engine, context));
    await begin(store);
    await answer(store, await leaseNew(store, 'one'), { timer: { at: 1, fired: 0 } });
    const rung: number[] = [];
    await work(store, {
      async timer(_, at) {
        rung.push(at);
        if (at === 1)
          await answer(store, await leaseNew(store, 'two'), { timer: { at: 2, fired: 1 } });
      },
    });
    await eventually(() => rung).toEqual([1, 2]);
  });

  test('a job that fails its last attempt is told so, and dropped', async (context) => {
    const place = await emptyPlace(engine, context);
    const store = await open(place);
    await begin(store, { channel });
    await answer(store, await leaseNew(store, 'one'));
    await execute(place, 'UPDATE troupe_jobs SET attempts = 13');
    const attempts: unknown[] = [];
    await work(store, {
      async deliver(_, __, attempt) {
        attempts.push(attempt);
        throw new Error('The channel is down.');
      },
    });
    await eventually(() => attempts).toEqual([{ isLast: true }]);
    await store.close();
    expect(await select(place, 'SELECT name FROM troupe_jobs')).toEqual([]);
  });

  test("a killed process's turn and job go to another", async (context) => {
    const place = await emptyPlace(engine, context);
    const store = await open(place);
    await begin(store, { channel });
    await answer(store, await leaseNew(store, 'one'));
    await store.accept(key, message('two'));
    const doomed = spawn(process.execPath, [
      '--import',
      'tsx',
      'test/store/fixtures/doomed.ts',
      place,
    ]);
    onTestFinished(() => void doomed.kill('SIGKILL'));
    await once(doomed.stdout, 'data');
    doomed.kill('SIGKILL');

    const seen: unknown[] = [];
    await work(store, {
      deliver: async (_, turn) => void seen.push(turn),
      async recover() {
        for (const each of await store.abandoned(['bank'], 9))
          seen.push((await store.acquire(each))?.journal);
      },
    });
    await eventually(() => new Set(seen)).toEqual(new Set([1, { pay: note }]));
  });

  test('others hear of answers and deployments', async (context) => {
    const place = await emptyPlace(engine, context);
    const [one, two] = [await open(place), await open(place)];
    const changes: StoreChange[] = [];
    two.watch((each) => changes.push(each));
    if (engine === 'postgres') await eventually(() => changes.pop()).toEqual({ kind: 'unknown' });
    await two.deploy('bank', new Uint8Array([1]), { version: 'a', hidesInput: false });
    await begin(one);
    await answer(one, await leaseNew(one, 'one'));
    await one.deploy('bank', new Uint8Array([0, 255]), { version: 'b', hidesInput: false });
    await eventually(() => changes).toEqual([{ kind: 'answered', key }, { kind: 'deployed' }]);
    expect(await two.deployment('bank')).toEqual(new Uint8Array([0, 255]));
    expect(await two.deployment('shop')).toBeUndefined();
    expect(await two.deployments()).toEqual(['bank']);
  });

  test('a later migration runs once, and keeps what was there', async (context) => {
    const place = await emptyPlace(engine, context);
    const before = await open(place);
    await begin(before);
    await before.close();

    MIGRATIONS[engine].push("UPDATE troupe_conversations SET bot = 'old ' || bot;");
    onTestFinished(() => void MIGRATIONS[engine].pop());
    const [after] = await Promise.all([open(place), open(place)]);
    expect(await after.list({ limit: 9 })).toMatchObject([{ bot: 'old bank', id: 'ada' }]);
  });

  test("it lives beside a user's tables, and refuses a newer schema", async (context) => {
    const place = await emptyPlace(engine, context);
    await execute(place, 'CREATE TABLE conversations (a text); CREATE TABLE migrations (a text)');
    const store = await open(place);
    await store.ping();
    await store.close();
    await expect(store.get(key)).rejects.toThrow('has been closed');
    await execute(place, 'INSERT INTO troupe_migrations VALUES (99)');
    await expect(connectStore(place)).rejects.toThrow(/schema version 99.*Upgrade Troupe/);
  });
});
