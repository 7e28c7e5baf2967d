import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { newState, type State, type TranscriptEntry } from '../../src/engine/state.ts';
import { LeaseLost } from '../../src/store/errors.ts';
import { MIGRATIONS } from '../../src/store/migrations.ts';
import { openStore } from '../../src/store/open.ts';
import type { JournalEntry, StoreChange } from '../../src/store/store.ts';
import {
  answer,
  begin,
  channel,
  claimNew,
  emptyPlace,
  ENGINES,
  eventually,
  execute,
  key,
  message,
  open,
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
    await claimNew(store, AWKWARD, odd).then((claim) =>
      store.writeJournal(claim, { [AWKWARD]: note }),
    );
    expect(await store.abandoned([AWKWARD], 9)).toEqual([]);

    const claim = (await store.acquire(odd))!;
    expect(claim).toMatchObject({ turn: 1, attempts: 2, message: message(AWKWARD) });
    expect(claim.journal).toEqual({ [AWKWARD]: note });
    expect(claim.conversation).toMatchObject({ ...odd, visitor: 'ab12', entries: 1 });
    expect(JSON.stringify(claim.conversation.state)).toBe(
      JSON.stringify({ ...state, transcript: undefined }),
    );

    // Only what is new is written, so the first entry stays.
    await answer(store, claim, {
      transcript: [said('changed'), said('two')],
      timer: { at: 1, fired: 0 },
    });
    expect(await store.entries(AWKWARD, 0, 9)).toEqual([said(AWKWARD), said('two')]);
    expect(await store.entries(AWKWARD, 1, 2)).toEqual([said('two')]);
    expect((await store.undelivered(odd))?.channel.address).toEqual(results);
    expect((await claimNew(store, 'next', odd)).journal).toEqual({});
  });

  test('conversations are listed in pages, and deleted whole', async (context) => {
    const store = await open(await emptyPlace(engine, context));
    const keys = [{ bot: 'bank', id: 'Zed' }, key, { bot: 'shop', id: 'ada' }];
    for (const each of keys.toReversed()) await begin(store, {}, each);
    expect(await store.create(key, { state: newState('other') })).toBe(false);
    expect(await store.list({ limit: 2 })).toMatchObject(keys.slice(0, 2));
    expect(await store.list({ after: key, limit: 2 })).toMatchObject(keys.slice(2));
    expect(await store.list({ bot: 'bank', after: keys[0]!, limit: 9 })).toMatchObject([key]);

    const claim = await claimNew(store, 'one');
    expect([await store.delete(key), await store.delete(key)]).toEqual([true, false]);
    expect(await store.answered(key, 0, 9)).toBeUndefined();
    expect(await store.accept(key, message('two'))).toEqual({ status: 'missing' });
    await begin(store);
    expect((await claimNew(store, 'one')).turn).toBe(1);
    await expect(store.writeJournal(claim, { note })).rejects.toThrow(LeaseLost);
    await expect(answer(store, claim)).rejects.toThrow(LeaseLost);
  });

  test('an idle conversation expires, unless a turn waits, and can begin anew', async (context) => {
    const place = await emptyPlace(engine, context);
    const [store, other] = [await open(place), await open(place)];
    await begin(store, { idleSeconds: 3600 });
    const claim = await claimNew(store, 'one');
    expect(await store.expire(key, 0)).toBe(true);
    expect(await store.get(key)).toMatchObject({ idleSeconds: 0 });
    await answer(store, claim);
    expect(await store.get(key)).toBeUndefined();
    expect(await store.list({ limit: 9 })).toEqual([]);
    expect(await store.expire(key, null)).toBe(false);
    expect(await store.accept(key, message('two'))).toEqual({ status: 'missing' });

    await begin(store, { idleSeconds: 0 });
    const news: StoreChange[] = [];
    other.watch((each) => news.push(each));
    await work(store);
    await eventually(() => news).toContainEqual({ kind: 'deleted', key });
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
      const claims = await Promise.all(stores.map((store) => store.acquire(key)));
      expect(claims.filter(Boolean)).toMatchObject([{ turn }]);
      const winner = claims.findIndex(Boolean);
      expect(await answer(stores[winner]!, claims[winner]!)).toEqual({ hasMore: turn < 10 });
      await expect(answer(stores[winner]!, claims[winner]!)).rejects.toThrow(LeaseLost);
    }
    expect(await stores[1].answered(key, 7, 2)).toMatchObject([{ turn: 8 }, { turn: 9 }]);
    expect(await stores[1].answered(key, 10, 2)).toEqual([]);
  });

  test('a message that comes during a commit is seen by one side or the other', async (context) => {
    const place = await emptyPlace(engine, context);
    const [one, two] = [await open(place), await open(place)];
    await begin(one);
    for (const round of upTo(15)) {
      const claim = await claimNew(one, `first${round}`);
      const [taken, { hasMore }] = await Promise.all([
        claimNew(two, `second${round}`),
        answer(one, claim),
      ]);
      expect(Boolean(taken) || hasMore).toBe(true);
      await answer(two, (await two.acquire(key))!);
    }
  });

  test('a lapsed claim goes to another, with every acknowledged note', async (context) => {
    const place = await emptyPlace(engine, context);
    const [one, two] = [await open(place, { leaseMs: 600_000 }), await open(place)];
    await begin(one);
    const claim = await claimNew(one, 'pay');
    expect(await two.acquire(key)).toBeUndefined();
    await execute(place, 'UPDATE troupe_processes SET alive_until = 0');
    await one.writeJournal(claim, { lapsed: note });
    expect(await two.abandoned(['shop'], 9)).toEqual([]);
    expect(await two.abandoned(['shop', 'bank'], 9)).toEqual([key]);

    const write = (n: number) =>
      one.writeJournal(claim, { [n]: note }).then(
        () => [`${n}`],
        () => [],
      );
    const [early, taken, late] = [upTo(8).map(write), two.acquire(key), [9, 10, 11].map(write)];
    const acknowledged = (await Promise.all([...early, ...late])).flat();
    expect(Object.keys((await taken)!.journal)).toEqual([...acknowledged, 'lapsed']);
    await expect(one.writeJournal(claim, { note })).rejects.toThrow(LeaseLost);
    await expect(answer(one, claim)).rejects.toThrow(LeaseLost);

    await two.close();
    expect(await one.acquire(key)).toMatchObject({ turn: 1, attempts: 3 });
  });

  test('a commit keeps a summary that was written meanwhile', async (context) => {
    const store = await open(await emptyPlace(engine, context));
    const { id } = await begin(store);
    const claim = await claimNew(store, 'one');
    const [older, newer] = [
      { text: 'old', upTo: 2 },
      { text: 'new', upTo: 4 },
    ];
    await store.saveSummaries(id, { a: newer, b: older });
    await answer(store, claim, { summaries: { a: older, b: newer } });
    await store.saveSummaries(id, { b: older });
    await store.saveSummaries('gone', { b: older });
    expect((await store.get(key))?.state.summaries).toEqual({ a: newer, b: newer });
  });

  test('a timer rings, and turns are delivered in order despite a failure', async (context) => {
    const store = await open(await emptyPlace(engine, context));
    await begin(store, { channel });
    const at = Date.now() + 200;
    await answer(store, await claimNew(store, 'one'));
    await answer(store, await claimNew(store, 'two'), { timer: { at, fired: 0 } });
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

  test("a killed process's turn and job go to another", async (context) => {
    const place = await emptyPlace(engine, context);
    const store = await open(place);
    await begin(store, { channel });
    await answer(store, await claimNew(store, 'one'));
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
    const news: StoreChange[] = [];
    two.watch((each) => news.push(each));
    if (engine === 'postgres') await eventually(() => news.pop()).toEqual({ kind: 'unknown' });
    await two.deploy('bank', new Uint8Array([1]));
    await begin(one);
    await answer(one, await claimNew(one, 'one'));
    await one.deploy('bank', new Uint8Array([0, 255]));
    await eventually(() => news).toEqual([{ kind: 'answered', key }, { kind: 'deployed' }]);
    expect(await two.deployment('bank')).toEqual(new Uint8Array([0, 255]));
    expect(await two.deployment('shop')).toBeUndefined();
    expect(await two.deployments()).toEqual([
      { name: 'bank', sha256: expect.stringMatching(/^\w{64}$/) },
    ]);
  });

  test('a later migration runs once, and keeps what was there', async (context) => {
    const place = await emptyPlace(engine, context);
    const before = await open(place);
    await begin(before);
    await before.close();

    MIGRATIONS.push(() => "UPDATE troupe_conversations SET bot = 'old ' || bot;");
    onTestFinished(() => void MIGRATIONS.pop());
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
    await expect(openStore(place)).rejects.toThrow(/schema version 99.*Upgrade Troupe/);
  });
});
