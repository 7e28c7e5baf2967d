import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, execute } from '../store/stores.ts';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { DESK_FILES } from './desk-bot.ts';
import { B, cafe, serveCafe, TOKEN } from './native/client.ts';

const C = `${B}/ana`;
const newSecret = () => `whsec_${randomBytes(32).toString('base64')}`;
const SECRET = newSecret();

const LOCKER = `
main:
  type: ensemble agent
  contains: [unlock]
unlock:
  type: flow agent
  description: Unlocks a card.
  examples: [unlock]
  args: [pin: { sensitive: true }, card]
  steps:
    - ask: pin
      text: Your PIN?
    - ask: card
      text: Which card?
    - escalate: cards
      within: \${card}
    - bot: Unlocked.
config: { bot_name: cafe }
`;

/** It answers with each of `faults` first. For `hang` it never answers. */
async function startEndpoint(faults: (number | 'hang')[] = []) {
  const requests: { body: string; headers: Record<string, string>; status: number | 'hang' }[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const status = faults.shift() ?? 200;
      requests.push({ body, headers: request.headers as Record<string, string>, status });
      if (status !== 'hang') response.writeHead(status, { location: '/elsewhere' }).end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const taken = () =>
    requests.filter(({ status }) => status === 200).map(({ body }) => JSON.parse(body));
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, taken };
}

function serveWith(url: string, files: Record<string, string>, args: string[] = [], env = {}) {
  const secrets = { TROUPE_TOKEN: TOKEN, TROUPE_WEBHOOK_SECRET: SECRET, ...env };
  return serveCafe({ args: ['--webhook', url, ...args], env: secrets }, files);
}

test('escalations, their messages and outcomes come signed, in order and with no secret', async () => {
  const { url, requests, taken } = await startEndpoint();
  const next = newSecret();
  const env = { TROUPE_WEBHOOK_SECRET: `${SECRET} ${next}` };
  const { call } = await serveWith(url, { 'agents.yml': LOCKER }, ['--abandon-after=2s'], env);
  const say = async (id: string, ...texts: string[]) => {
    await call('POST', B, { id });
    for (const each of texts) await call('POST', `${B}/${id}/messages`, { text: each });
  };
  await say('ana', 'unlock', '731942', '1h', 'It was 731942');
  await call('POST', `${C}/replies`, { id: 'r1', author: 'Sam', text: 'Done.' });
  await call('POST', `${C}/take`, { author: 'Kim' });
  await call('POST', `${C}/release`, { id: 'r2' });
  await say('bo', 'unlock', '731942', '1s');
  await say('cy', 'unlock');

  const of = (id: string) => taken().filter(({ data }) => data.conversation === id);
  const typesOf = (id: string) => of(id).map(({ type }) => type);
  await eventually(() => typesOf('cy')).toEqual(['task.abandoned']);
  await eventually(() => typesOf('bo')).toContain('escalation.expired');
  expect(of('cy')[0].data).toMatchObject({ agent: 'unlock', step: 'ask: pin' });
  // On a slow machine, Ana too may be silent for long enough.
  await eventually(() => of('ana').filter(({ type }) => type !== 'task.abandoned')).toMatchObject([
    {
      version: 1,
      type: 'escalation.waiting',
      data: { bot: 'cafe', turn: 3, queue: 'cards', tasks: [{ args: { card: '1h' } }] },
    },
    { type: 'task.escalated', data: { agent: 'unlock' } },
    { type: 'message.customer', data: { text: expect.stringMatching(/^It was /) } },
    { type: 'escalation.taken', data: { id: 'r1', author: 'Sam', queue: 'cards' } },
    { type: 'message.person', data: { id: 'r1', author: 'Sam', text: 'Done.' } },
    { type: 'escalation.released', data: { id: 'r2', author: 'Sam' } },
  ]);
  for (const { body, headers } of requests) {
    expect(body).not.toContain('731942');
    for (const secret of [SECRET, next]) new Webhook(secret).verify(body, headers);
    expect(() => new Webhook(newSecret()).verify(body, headers)).toThrow();
  }
});

test('a killed server leaves its webhook to the next, with the same id', async () => {
  const { url, requests, taken } = await startEndpoint(['hang', 302]);
  const store = join(folderWith(), 'troupe.db');
  const start = () => serveWith(url, DESK_FILES, ['--store', store], { TROUPE_LEASE_MS: '1000' });
  const first = await start();
  await first.call('POST', B, { id: 'ana' });
  await first.call('POST', `${C}/replies`, { author: 'Sam', text: 'Hello' });
  await eventually(() => requests).toHaveLength(1);
  first.process.kill('SIGKILL');

  const { call, logs } = await start();
  await eventually(() => logs.map(({ cause }) => cause)).toContain('The endpoint answered 302.');
  await execute(store, 'UPDATE troupe_jobs SET due_at = 0');
  await call('POST', `${C}/release`);
  await eventually(() => taken().map(({ type }) => type)).toEqual([
    'escalation.taken',
    'message.person',
    'escalation.released',
  ]);
  const attempts = requests.slice(0, 3).map(({ headers, body }) => headers['webhook-id'] + body);
  expect(new Set(attempts).size).toBe(1);
});

test('a webhook is given up after a 410, or after three days', async () => {
  const faults = [410, ...Array<number>(99).fill(500)];
  const { url, taken } = await startEndpoint(faults);
  const store = join(folderWith(), 'troupe.db');
  const { call, logs } = await serveWith(url, DESK_FILES, ['--store', store]);
  await call('POST', B, { id: 'ana' });
  await call('POST', `${C}/replies`, { author: 'Sam', text: 'Hello' });
  await eventually(() => logs.map(({ msg }) => msg)).toContain('webhook failed');
  await execute(store, 'UPDATE troupe_webhooks SET queued_at = queued_at - 3 * 86400000');
  await call('POST', `${C}/release`);
  const givenUp = () => logs.filter(({ msg }) => msg === 'webhook not delivered');
  await eventually(givenUp).toMatchObject([
    { type: 'escalation.taken', cause: 'The endpoint answered 410.' },
    { type: 'message.person', cause: 'It has waited for three days.' },
  ]);
  // The endpoint fails until now, so that no early retry gets through.
  faults.length = 0;
  await call('POST', `${C}/take`, { author: 'Kim' });
  await eventually(() => taken().map(({ type }) => type)).toEqual([
    'escalation.released',
    'escalation.taken',
  ]);
});

test.each([
  ['http://127.0.0.1:9', '', /needs TROUPE_WEBHOOK_SECRET/],
  ['http://127.0.0.1:9', 'whsec_c2hvcnQ=', /24 to 64 random bytes/],
  ['http://ana:hunter2@127.0.0.1:9', SECRET, /no user or password/],
])('the server does not start with %s and an unfit setting', async (url, secret, cause) => {
  const env = { TROUPE_WEBHOOK_SECRET: secret };
  const { status, stderr } = await troupe(['serve', cafe(), '--port=0', '--webhook', url], { env });
  expect([status, stderr]).toEqual([2, expect.stringMatching(cause)]);
  expect(stderr).not.toMatch(/hunter2|c2hvcnQ/);
});

test("the docs' bridge takes an escalation to a help desk and back", async () => {
  const desk = await startEndpoint([503]);
  const [, code] = /```js\n(\/\/ bridge\.mjs\n[^]*?)```/.exec(
    readFileSync('docs/help-desks.md', 'utf8'),
  )!;
  // Each of the two needs the other's address, so the bridge's port is found first.
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  const bridgeUrl = `http://127.0.0.1:${port}`;
  const { url, call } = await serveWith(`${bridgeUrl}/troupe`, DESK_FILES);
  await once(probe.close(), 'close');
  const bridge = spawn(process.execPath, ['--input-type=module', '--eval', code!], {
    env: {
      PORT: String(port),
      TROUPE_URL: url,
      TROUPE_TOKEN: TOKEN,
      TROUPE_WEBHOOK_SECRET: SECRET,
      DESK_URL: desk.url,
      DESK_TOKEN: 'token-of-the-desk',
    },
  });
  onTestFinished(() => void bridge.kill());
  await once(bridge.stdout, 'data');
  const ticket = { bot: 'cafe', conversation: 'ana' };
  const post = async (path: string, body: object, token = 'token-of-the-desk') => {
    const headers = { authorization: `Bearer ${token}` };
    const init = { method: 'POST', headers, body: JSON.stringify({ ticket, ...body }) };
    return (await fetch(bridgeUrl + path, init)).status;
  };

  await call('POST', B, { id: 'ana', start: true });
  await call('POST', `${C}/messages`, { text: 'person' });
  await eventually(() => desk.requests).not.toEqual([]);
  await call('POST', `${C}/messages`, { id: 'desk-1', text: 'My parcel is late' });
  const reply = { id: 1, author: 'Sam', reply: 'It comes today.' };
  expect([await post('/desk', reply), await post('/desk', reply)]).toEqual([200, 200]);
  expect([await post('/desk', reply, 'wrong'), await post('/troupe', reply)]).toEqual([401, 401]);
  expect(await post('/desk', { id: 2, author: 'Kim', reply: 'Hello?' })).toBe(409);
  await call('POST', `${C}/replies`, { author: 'Sam', text: 'From the inbox.' });
  expect(await post('/desk', { id: 3, author: 'Sam' })).toBe(200);

  await eventually(desk.taken).toMatchObject([
    { ticket, status: 'open', queue: 'support', key: JSON.parse(desk.requests[0]!.body).key },
    { from: 'customer', text: 'My parcel is late' },
    { assignee: 'Sam' },
    { from: 'Sam', text: 'From the inbox.' },
    { status: 'solved' },
  ]);
  const { body } = await call('GET', C);
  expect(body.messages.slice(-5).map((message: { text: string }) => message.text)).toEqual([
    'My parcel is late',
    'It comes today.',
    'From the inbox.',
    'I am back.',
    'What now?',
  ]);
});

test('a change of customer ends the escalation for the help desk too', async () => {
  const { url, taken } = await startEndpoint();
  const bot = `session: { customer: { type: string, identity: true } }\n${DESK_FILES['agents.yml']}`;
  const { call } = await serveWith(url, { ...DESK_FILES, 'agents.yml': bot });
  await call('POST', B, { id: 'ana', session: { customer: 'ana' }, start: true });
  await call('POST', `${C}/messages`, { text: 'person' });
  await call('PATCH', C, { session: { customer: 'bo' } });
  const types = () => taken().map(({ type }) => String(type));
  await eventually(() => types().filter((type) => type.startsWith('escalation'))).toEqual([
    'escalation.waiting',
    'escalation.released',
  ]);
});
