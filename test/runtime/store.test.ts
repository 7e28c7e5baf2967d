import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadBot, openStore, StoreError, tool, type BotOptions } from '../../src/index.ts';
import { begin, channel, emptyPlace, ENGINES, message, open, work } from '../store/stores.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { dedent } from '../support/talk.ts';
import {
  COUNTER,
  DIARY,
  messagesHeardBy,
  PATIENT,
  REMINDER,
  talkUntilSummaryIsDue,
} from './bots.ts';

const ANN = { bot: 'bank', id: 'ann' };
const CASHIER = `
  main:
    steps:
      - user
      - call: pay
      - bot: Paid.
`;

/** A bot and a store, as one process of a program has them. */
async function start(location: string, yaml: string, options: BotOptions = { env: {} }) {
  const folder = folderWith({ 'agents.yml': dedent(yaml), 'config.yml': 'bot_name: bank\n' });
  const bot = await loadBot(folder, options);
  const store = await openStore(location, { bots: [bot] });
  onTestFinished(async () => {
    await store.close({ drain: 0 });
    await bot.close();
  });
  return { bot, store };
}

async function all<T>(items: AsyncIterable<T>) {
  const list: T[] = [];
  for await (const item of items) list.push(item);
  return list;
}

/** A tool whose calls last until they are released or aborted. */
function slowPayment() {
  const releases: (() => void)[] = [];
  const pay = tool({
    run: (_, { signal }) =>
      new Promise<void>((resolve, reject) => {
        releases.push(resolve);
        signal.addEventListener('abort', () => reject(new Error('Stopped.')));
      }),
  });
  return { releases, options: { env: {}, tools: { pay } } };
}

describe.each(ENGINES)('a store in %s', (engine) => {
  test('keeps a conversation for the next process, which ignores its starting args', async (context) => {
    const location = await emptyPlace(engine, context);
    const first = await start(location, COUNTER);
    await (await first.store.conversation({ ...ANN, args: { count: 10 } })).send('a');
    await first.store.close();

    const { store } = await start(location, COUNTER);
    const conversation = await store.conversation({ ...ANN, args: { count: 10 } });
    expect(conversation.messages.map(({ text }) => text)).toEqual(['a', '11 a']);
    expect((await conversation.send('b')).text).toBe('12 b');
  });

  test('runs one turn for a message id, whichever process is asked', async (context) => {
    const location = await emptyPlace(engine, context);
    const here = await (await start(location, COUNTER)).store.conversation(ANN);
    const there = await (await start(location, COUNTER)).store.conversation(ANN);
    const send = async (to: typeof here, messageId: string) =>
      (await to.send(messageId, { messageId })).text;

    expect(await Promise.all([send(here, 'a'), send(there, 'a'), send(here, 'a')])).toEqual(
      Array(3).fill('1 a'),
    );
    expect([await send(there, 'b'), await send(here, 'a')]).toEqual(['2 b', '1 a']);
    expect(here.args.main).toEqual({ count: 2 });
  });

  test("tells a subscriber of another process's turns, from where its state stood", async (context) => {
    const location = await emptyPlace(engine, context);
    const here = await (await start(location, COUNTER)).store.conversation(ANN);
    const there = await (await start(location, COUNTER)).store.conversation(ANN);
    await there.send('a');
    const heard = messagesHeardBy(here);
    await there.send('b');
    await vi.waitUntil(() => heard.length === 2, PATIENT);
    expect([heard, here.state]).toEqual([['1 a', '2 b'], there.state]);

    here.close();
    await there.send('c');
    await here.send('d');
    expect(heard).toEqual(['1 a', '2 b']);
  });

  test('fires a timer after a restart, though no one has asked for the conversation', async (context) => {
    const location = await emptyPlace(engine, context);
    const first = await start(location, REMINDER.replace('1 second', '3 seconds'));
    await (await first.store.conversation(ANN)).send('say hello');
    await first.store.close();

    const { store } = await start(location, REMINDER);
    await vi.waitUntil(async () => (await all(store.list()))[0]!.turns >= 2, PATIENT);
    const { messages } = await store.conversation(ANN);
    expect(messages.map(({ text }) => text)).toEqual(['say hello', 'Hello.', 'Still there?']);
  });

  test("reports a summary's usage after a restart", async (context) => {
    const location = await emptyPlace(engine, context);
    const [model, scribe] = [await startProvider(), await startProvider()];
    const env = { ...model.env.openai, ...scribe.env.anthropic };
    scribe.script('The user has a friend.');
    const first = await start(location, DIARY, { env });
    const before = await first.store.conversation(ANN);
    await talkUntilSummaryIsDue(before, model);
    await before.settled();
    await first.store.close();
    // A cancelled timer's turn has no events, so it must leave the summary's for the next one.
    await (await open(location)).accept(ANN, { id: 'old', input: { kind: 'timer' }, due: 1 });

    const after = await (await start(location, DIARY, { env })).store.conversation(ANN);
    expect((await after.send('Hm')).events[0]).toMatchObject({
      type: 'usage',
      model: expect.stringMatching(/^anthropic/),
    });
  });

  test('lists and deletes, with or without the bot', async (context) => {
    const location = await emptyPlace(engine, context);
    const { store } = await start(location, COUNTER);
    const ann = await store.conversation(ANN);
    await ann.send('a');
    await store.conversation({ bot: 'bank', id: 'bob', expiresAfter: 3600 });
    const admin = await openStore(location);
    onTestFinished(() => admin.close());

    expect(await all(admin.list())).toMatchObject([
      { ...ANN, turns: 1, waiting: 0, expiresAfter: null },
      { bot: 'bank', id: 'bob', turns: 0, expiresAfter: 3600 },
    ]);
    expect(await all(admin.list({ bot: 'shop' }))).toEqual([]);
    expect([await admin.delete(ANN), await admin.delete(ANN)]).toEqual([true, false]);
    await expect(ann.send('b')).rejects.toThrow('has been deleted');
    expect((await (await store.conversation(ANN)).send('c')).text).toBe('1 c');
  });

  test('closes only after the messages that were sent have their answers', async (context) => {
    const { releases, options } = slowPayment();
    const { store } = await start(await emptyPlace(engine, context), CASHIER, options);
    const conversation = await store.conversation(ANN);
    const turn = conversation.send('Pay');
    const closing = store.close();
    await vi.waitUntil(() => releases.length === 1, PATIENT);
    releases[0]!();
    await closing;

    expect((await turn).text).toBe('Paid.');
    await expect(conversation.send('Again')).rejects.toThrow('The store is closed');
  });

  test.for(['store', 'bot'] as const)(
    'leaves a turn to the next process when its %s is closed, and pays once',
    async (closed, context) => {
      const location = await emptyPlace(engine, context);
      const { releases, options } = slowPayment();
      const first = await start(location, CASHIER, options);
      const turn = (await first.store.conversation(ANN)).send('Pay', { messageId: 'm1' });
      const rejection = expect(turn).rejects.toThrow('The message is stored');
      await vi.waitUntil(() => releases.length === 1, PATIENT);
      if (closed === 'bot') await first.bot.close();
      else await first.store.close({ drain: 0 });
      await rejection;

      const { store } = await start(location, CASHIER, options);
      await vi.waitUntil(async () => (await all(store.list()))[0]!.waiting === 0, PATIENT);
      const again = await (await store.conversation(ANN)).send('Pay', { messageId: 'm1' });
      expect(again.text).toMatch(/can't tell whether that went through/);
      expect(releases).toHaveLength(1);
    },
  );

  test("leaves a channel's deliveries to a server", async (context) => {
    const location = await emptyPlace(engine, context);
    const { store } = await start(location, REMINDER);
    const server = await open(location);
    await begin(server, { channel }, ANN);
    await server.accept(ANN, message('m1', 'say hello'));
    // The timer's job is due after the first delivery, so the program has passed over that by now.
    await vi.waitUntil(async () => (await all(store.list()))[0]!.turns >= 2, PATIENT);

    const delivered: number[] = [];
    await work(server, { deliver: async (_, turn) => void delivered.push(turn) });
    await vi.waitUntil(() => delivered.includes(1), PATIENT);
  });
});

test('wrong arguments are refused with the remedy', async () => {
  const { bot, store } = await start(':memory:', COUNTER);
  const conversation = await store.conversation(ANN);

  await expect(store.conversation({ bot: 'shop', id: 'ann' })).rejects.toThrow('It has "bank"');
  for (const id of ['', 'x'.repeat(201)]) {
    await expect(store.conversation({ ...ANN, id })).rejects.toThrow('1 to 200 characters');
    expect(() => conversation.send('a', { messageId: id })).toThrow('1 to 200 characters');
  }
  expect(() => conversation.send('a', { messageId: 'troupe:start' })).toThrow('are taken');
  await expect(store.conversation({ ...ANN, expiresAfter: 0 })).rejects.toThrow('whole number');
  await expect(store.close({ drain: NaN })).rejects.toThrow('number of seconds');
  await expect(openStore(':memory:', { bots: [bot, bot] })).rejects.toThrow('Two bots are named');
  await expect(openStore(':memory:', { bots: [{ ...bot }] })).rejects.toThrow('loadBot');
  await expect(openStore('mysql://127.0.0.1/shop')).rejects.toThrow(StoreError);
});

test("the store's libraries are loaded only when a store is opened", () => {
  const program = `
    import { createRequire } from 'node:module';
    const hasLoaded = () =>
      Object.keys(createRequire(import.meta.url).cache).some((path) => /libsql|[\\\\/]pg[\\\\/]/.test(path));
    const { openStore } = await import('troupe');
    const before = hasLoaded();
    await (await openStore(${JSON.stringify(join(folderWith(), 'troupe.db'))})).close();
    console.log(before, hasLoaded());
  `;
  const printed = execFileSync(process.execPath, ['--input-type=module'], { input: program });
  expect(String(printed).trim()).toBe('false true');
});
