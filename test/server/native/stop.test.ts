import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { PHRASES } from '../../../src/language/en/phrases.ts';
import { folderWith } from '../../support/folder.ts';
import { needs } from '../../support/needs.ts';
import { INITDB, startPostgres, type Postgres } from '../../support/postgres.ts';
import { startProvider } from '../../support/provider.ts';
import { serve } from '../../support/serve.ts';
import { B, cafe, clientOf, endsIn, serveCafe } from './client.ts';

const C = `${B}/ana`;
const PATIENT = { timeout: 20_000 };
const PAID = "I couldn't finish my reply, but this did go through: pay.";

const FILES = {
  'agents.yml': `
tools: [tools.js]
redact: [card]
waiter:
  type: llm agent
  prompt: Serve.
  uses: [pay, look]
`,
  'tools.js': `
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export async function pay() {
  appendFileSync('started', 'x');
  while (!existsSync('go')) await sleep(20);
  return 'paid';
}

/** @readonly */
export async function look() {
  appendFileSync('started', 'x');
  await sleep(600_000);
}
`,
};

let postgres: Promise<Postgres> | undefined;
afterAll(async () => (await postgres)?.stop());

/** Servers of one cafe on one store. Its tool `pay` runs until `letPay` is called. */
async function setUp({
  store = join(folderWith(), 'shared.db'),
  agents = FILES['agents.yml'],
} = {}) {
  const provider = await startProvider();
  provider.respond({ fault: 'silence' });
  const [bot, data] = [cafe({ ...FILES, 'agents.yml': agents }), folderWith()];
  const env = {
    ...provider.env.openai,
    TROUPE_STORE: store,
    TROUPE_LEASE_MS: '3000',
    TROUPE_SECRET_KEY: '5f1c9a7e03d2b846'.repeat(4),
  };
  const started = () =>
    readdirSync(data, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('started'))
      .map((name) => join(data, name))[0];
  return {
    provider,
    async start(...args: string[]) {
      const server = await serve(bot, { env, args: ['--drain=0', `--data=${data}`, ...args] });
      return { ...server, ...clientOf(server.url) };
    },
    toolStarts: () => vi.waitUntil(started, PATIENT),
    runs: () => readFileSync(started()!, 'utf8').length,
    letPay: () => writeFileSync(join(started()!, '../go'), ''),
  };
}

test.for(['SQLite', 'PostgreSQL'])(
  'on %s, another server shows the messages that wait, without their secrets, and stops them',
  async (kind, context) => {
    if (kind === 'PostgreSQL') needs(context, INITDB);
    const { provider, start } = await setUp(
      kind === 'SQLite' ? {} : { store: await (await (postgres ??= startPostgres())).database() },
    );
    const [one, other] = await Promise.all([start(), start()]);
    const { token } = (await one.call('POST', B, { id: 'ana', visitor: true })).body;
    const visitor = clientOf(other.url, token);
    const [told, plain] = await Promise.all([
      visitor.stream('GET', `${C}/events?pending=true`),
      visitor.stream('GET', `${C}/events`),
    ]);

    const first = one.call('POST', `${C}/messages`, { id: 'a', text: 'Use 4242 4242 4242 4242' });
    await expect
      .poll(() => told.events, PATIENT)
      .toContainEqual({ type: 'pending', turn: 1, id: 'a', text: 'Use [card1]' });
    for (const id of ['b', 'c']) {
      await one.call('POST', `${C}/messages?wait=false`, { id, text: 'Or 5555 5555 5555 4444' });
    }
    const late = await visitor.stream('GET', `${C}/events?pending=true`);
    await expect
      .poll(() => late.events.slice(0, 3).map(({ text }) => text), PATIENT)
      .toEqual(['Use [card1]', '…', '…']);
    expect(plain.events).toEqual([]);

    const stranger = (await one.call('POST', B, { visitor: true })).body.token;
    expect((await clientOf(other.url, stranger).call('POST', `${C}/stop`)).status).toBe(404);
    await vi.waitUntil(() => provider.requests.length === 1, PATIENT);
    provider.script('Noted.');
    expect((await visitor.call('POST', `${C}/stop?turn=2`)).status).toBe(202);
    expect((await first).body).toMatchObject({
      status: 'interrupted',
      dropped: true,
      messages: [],
    });
    await provider.requests[0]!.closed;
    await expect.poll(() => endsIn(plain.events), PATIENT).toBe(3);
    expect(plain.events.flatMap(({ status }) => status ?? [])).toEqual([
      'interrupted',
      'interrupted',
      'waiting',
    ]);
    expect(JSON.stringify([told.events, late.events])).not.toMatch(/4242|5555/);

    // A stop with nothing to stop must not wait for the next message.
    await visitor.call('POST', `${C}/stop?turn=99`);
    provider.script('Hello.');
    expect((await one.call('POST', `${C}/messages`, { text: 'Hi' })).body.status).toBe('waiting');
  },
);

test('a stop ends a tool that only reads, lets any other finish, and says what went through', async () => {
  const { provider, start, toolStarts, runs, letPay } = await setUp();
  const { call } = await start();
  await call('POST', B, { id: 'ana' });

  provider.script({ calls: [{ name: 'look' }] });
  const looked = call('POST', `${C}/messages`, { text: 'Look' });
  await toolStarts();
  await call('POST', `${C}/stop`);
  expect((await looked).body).toEqual({ turn: 1, status: 'interrupted', messages: [] });

  provider.script({ calls: [{ name: 'pay' }, { name: 'pay' }] });
  const paid = call('POST', `${C}/messages`, { text: 'Pay twice' });
  await vi.waitUntil(() => runs() === 2, PATIENT);
  await call('POST', `${C}/stop`);
  await call('GET', C);
  letPay();
  expect((await paid).body).toEqual({ turn: 2, status: 'interrupted', messages: [{ text: PAID }] });
  expect(runs()).toBe(2);
});

test('a stop outlasts the server that ran the turn, and still tells of its effects', async () => {
  const { provider, start, toolStarts, runs, letPay } = await setUp();
  const [one, other] = await Promise.all([start(), start()]);
  await one.call('POST', B, { id: 'ana' });
  provider.script({ calls: [{ name: 'pay' }] });
  await one.call('POST', `${C}/messages?wait=false`, { id: 'a', text: 'Pay' });
  await toolStarts();
  letPay();
  await vi.waitUntil(() => provider.requests.length === 2, PATIENT);
  one.process.kill('SIGKILL');

  await other.call('POST', `${C}/stop`);
  const { body } = await other.call('POST', `${C}/messages`, { id: 'a', text: 'Pay' });
  expect(body).toEqual({ turn: 1, status: 'interrupted', messages: [{ text: PAID }] });
  expect(runs()).toBe(1);
});

test("a turn's time runs out while a model hangs, but not while a tool runs", async () => {
  const { provider, start, toolStarts, letPay } = await setUp();
  const { call, logs } = await start('--turn-timeout=5s');
  for (const id of ['ana', 'bob']) await call('POST', B, { id });
  provider.script({ calls: [{ name: 'pay' }] });
  const paying = call('POST', `${B}/bob/messages`, { text: 'Pay' });
  await toolStarts();

  // Bob's turn began first, so it has been at work for longer than Ana's was allowed.
  expect((await call('POST', `${C}/messages`, { text: 'Hi' })).body).toMatchObject({
    status: 'failed',
    dropped: true,
    messages: [{ text: PHRASES.too_slow }],
    notTaken: { button: PHRASES.send_again },
  });
  const text = expect.stringMatching(/stopped after 5 s.*--turn-timeout/);
  await expect
    .poll(() => logs, PATIENT)
    .toContainEqual(expect.objectContaining({ msg: 'turn error', conversation: 'ana', text }));

  provider.script({ text: 'It is', fault: 'stall' });
  letPay();
  const { body } = await paying;
  expect(provider.requests).toHaveLength(3);
  expect(body.messages).toEqual([{ text: PHRASES.too_slow }, { text: PAID }]);
  expect(body.dropped).toBeUndefined();
});

test('an index build that makes progress, and a model with a longer timeout, outlast the limit', async () => {
  const site = createServer(({ url = '/' }, response) => {
    const links = [1, 2, 3, 4, 5, 6].map((page) => `<a href="/${page}">More</a>`).join('');
    response.setHeader('content-type', 'text/html');
    setTimeout(() => response.end(`<p>The soup of day ${url} is hot.</p>${links}`), 900);
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void site.close());
  const source = `http://127.0.0.1:${(site.address() as AddressInfo).port}/`;
  const provider = await startProvider();
  provider.respond(() => sleep(6000, 'Soup.'));

  const answers = [
    [`menu: { type: kb agent, sources: ["${source}"] }`, {}] as const,
    [
      'model: { name: openai/stand-in, timeout: 60 }\nwaiter: { type: llm agent, prompt: Serve. }',
      provider.env.openai,
    ] as const,
  ].map(async ([agents, env]) => {
    const { call } = await serveCafe(
      { args: ['--turn-timeout=5s'], env },
      { 'agents.yml': agents },
    );
    await call('POST', B, { id: 'ana' });
    const { body } = await call('POST', `${C}/messages`, { text: 'What is the soup of the day?' });
    return body.messages[0].text;
  });
  expect(await Promise.all(answers)).toEqual([expect.stringContaining('is hot'), 'Soup.']);
});

test('where the customer can change, a visitor is shown only their own messages ahead of time', async () => {
  const provider = await startProvider();
  provider.respond({ fault: 'silence' });
  const agents = 'session: { customer_id: string }\nwaiter: { type: llm agent, prompt: Serve. }';
  const { call, url } = await serveCafe(
    { args: ['--drain=0'], env: provider.env.openai },
    { 'agents.yml': agents },
  );
  const visitor = clientOf(url, (await call('POST', B, { id: 'ana', visitor: true })).body.token);
  await call('POST', `${C}/messages?wait=false`, { text: 'For whoever comes next' });
  await visitor.call('POST', `${C}/messages?wait=false`, { text: 'Mine' });
  const { events } = await visitor.stream('GET', `${C}/events?pending=true`);
  await expect.poll(() => events[0], PATIENT).toMatchObject({ type: 'pending', text: 'Mine' });
});

/** Sends the text, and stops its turn while `pay` runs. */
async function stopWhilePaying(agents: string, text: string) {
  const { start, toolStarts, letPay } = await setUp({ agents: `tools: [tools.js]\n${agents}` });
  const { call } = await start();
  await call('POST', B, { id: 'ana', start: true });
  const paid = call('POST', `${C}/messages`, { text });
  await toolStarts();
  await call('POST', `${C}/stop`);
  await call('GET', C);
  letPay();
  expect((await paid).body).toMatchObject({ status: 'interrupted', messages: [{ text: PAID }] });
  return call;
}

test.for([
  ['a flow', 'call: pay, bot: On to the next step.'],
  ['a caller that handles a failure', 'call: check, { if: check.error, then: [bot: By post.] }'],
  ['a caller whose callee has no step left', 'call: only_pay, bot: On to the next step.'],
  ['a concurrent loop', '{ for: each, in: [1], concurrency: 2, do: [call: pay] }'],
])('%s that is stopped during a call does not go on with the next message', async ([, steps]) => {
  const agents = `
main: { steps: [bot: Ready?, user, ${steps}] }
check: { type: flow agent, steps: [call: pay, bot: Checked.] }
only_pay: { type: flow agent, steps: [call: pay] }`;
  const call = await stopWhilePaying(agents, 'Ready');
  const { body } = await call('POST', `${C}/messages`, { text: 'Hello?' });
  expect(body.messages).toEqual([{ text: 'Ready?' }]);
});

test.for([
  ['cancelled', ', bot: Paid.'],
  ['completed', ''],
])('a stop tells of a confirmed call once, and its task is %s', async ([outcome, rest]) => {
  const agents = `main: { steps: [{ call: pay, confirm: Pay? }${rest}] }`;
  const call = await stopWhilePaying(agents, 'yes');
  expect((await call('GET', `${B}?outcome=${outcome}`)).body.conversations).toHaveLength(1);
});
