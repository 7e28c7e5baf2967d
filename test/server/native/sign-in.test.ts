import { createHmac, generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { troupe } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/serve.ts';
import { startCollector } from '../ops/collector.ts';
import { inSeconds, JWT_SECRET, jwtFor, PIN, vault } from '../vault-bot.ts';
import { clientOf, endsIn, TOKEN } from './client.ts';

const B = '/v1/bots/vault/conversations';
const PATIENT = 20_000;
const as = (jwt?: string): Record<string, string> => (jwt ? { 'troupe-jwt': jwt } : {});

async function serveVault(args = ['--public'], env = {}) {
  const server = await serve(vault(), {
    args,
    env: { TROUPE_TOKEN: TOKEN, TROUPE_JWT_SECRET: JWT_SECRET, ...env },
  });
  const [operator, stranger] = [clientOf(server.url, TOKEN), clientOf(server.url)];
  const create = (jwt?: string) => stranger.call('POST', B, {}, as(jwt));
  async function visit(jwt?: string) {
    const { id, token } = (await create(jwt)).body;
    const client = clientOf(server.url, token);
    const C = `${B}/${id}`;
    const send = (body: object, own = jwt) => client.call('POST', `${C}/messages`, body, as(own));
    const say = async (text: string, own = jwt) =>
      (await send({ text }, own)).body.messages.at(-1).text;
    return { ...client, C, token, send, say };
  }
  return { ...server, operator, stranger, create, visit };
}

test('an operator sets session values in order with messages, and a visitor sets and sees none', async () => {
  const { operator, stranger, visit } = await serveVault();
  await operator.call('POST', B, { id: 'a', session: { customer_id: 'ana' } });
  await operator.call('POST', `${B}/a/messages?wait=false`, { text: 'who' });
  const patched = await operator.call('PATCH', `${B}/a`, {
    session: { tier: 'gold' },
    expiresAfter: 500,
  });
  expect(patched.body).toMatchObject({ turn: 2, turns: 2, expiresAfter: 500 });
  const { session, messages } = (await operator.call('GET', `${B}/a`)).body;
  expect(session).toEqual({ customer_id: 'ana', channel_user: null, tier: 'gold' });
  expect(messages.at(-1).text).toBe('You are ana, basic.');
  for (const body of [{}, { session: { tier: 'tin' } }, { session: { nope: 1 } }]) {
    expect((await operator.call('PATCH', `${B}/a`, body)).status).toBe(400);
  }

  const mine = { session: { customer_id: 'ana' } };
  const guest = await visit();
  expect((await stranger.call('POST', B, mine)).status).toBe(403);
  expect((await guest.call('POST', B, mine)).status).toBe(403);
  expect((await guest.call('PATCH', guest.C, mine)).status).toBe(401);
  expect((await guest.call('PUT', `${guest.C}/session`, mine)).status).toBe(400);
  expect((await guest.send({ text: 'who', ...mine })).status).toBe(400);

  const { events } = await guest.stream('GET', `${guest.C}/events`);
  await operator.call('PATCH', guest.C, { session: { customer_id: 'id-4471' } });
  await vi.waitFor(() => expect(endsIn(events)).toBe(1), PATIENT);
  expect(JSON.stringify([events, (await guest.call('GET', guest.C)).body])).not.toContain(
    'id-4471',
  );
});

test.for(['operator', 'bot'])(
  'after a sign-out by the %s, nothing of the customer is readable',
  async (by) => {
    const { operator, visit } = await serveVault();
    const kiosk = await visit();
    await operator.call('PATCH', kiosk.C, { session: { customer_id: 'id-4471' } });
    const old = { id: 'm1', text: 'balance' };
    expect(JSON.stringify((await kiosk.send(old)).body)).toContain('id-4471');

    if (by === 'bot') expect((await kiosk.send({ text: 'leave' })).body.reset).toBe(true);
    else await operator.call('PATCH', kiosk.C, { session: null });

    const { events } = await kiosk.stream('GET', `${kiosk.C}/events`);
    await vi.waitFor(() => expect(endsIn(events)).toBe(1), PATIENT);
    expect(events[0]).toMatchObject({ type: 'reset', cursor: '3.0' });
    const repeat = await kiosk.send(old);
    expect(repeat.body.error.code).toBe('turn_erased');
    const read = await kiosk.call('GET', kiosk.C);
    expect(JSON.stringify([events, read.body])).not.toMatch(/id-4471|balance|leave/);
  },
);

test('a JWT opens a private server, and only if all of it is right', async () => {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const pem = publicKey.export({ type: 'spki', format: 'pem' }).toString();
  const { create, visit, stop } = await serveVault([], { TROUPE_JWT_PUBLIC_KEY: pem });
  const hmac = (hash: string, key: string) => (text: string) =>
    createHmac(hash, key).update(text).digest();

  expect((await create()).status).toBe(401);
  const signed = jwtFor('ana', { tier: 'gold', admin: true }, 'EdDSA', (text) =>
    sign(null, Buffer.from(text), privateKey),
  );
  expect(await (await visit(signed)).say('who')).toBe('You are ana, gold.');

  const bad = {
    unsigned: jwtFor('ana', {}, 'none', () => Buffer.of()),
    'public key as secret': jwtFor('ana', {}, 'HS256', hmac('sha256', pem)),
    'other algorithm': jwtFor('ana', {}, 'HS512', hmac('sha512', JWT_SECRET)),
    'other bot': jwtFor('ana', { aud: 'shop' }),
    'no audience': jwtFor('ana', { aud: undefined }),
    'no expiry': jwtFor('ana', { exp: undefined }),
    'expiry in ms': jwtFor('ana', { exp: Date.now() }),
    'not yet': jwtFor('ana', { nbf: inSeconds(300) }),
    'no subject': jwtFor('ana', { sub: undefined }),
    'no session value': jwtFor('ana', { customer_id: undefined }),
    'no identity': jwtFor('ana', { customer_id: undefined, tier: 'gold' }),
    'blank identity': jwtFor('ana', { customer_id: ' ' }),
    'wrong type': jwtFor('ana', { tier: 'tin' }),
    garbage: 'not.a.jwt',
  };
  for (const [name, jwt] of Object.entries(bad)) {
    const { status, body } = await create(jwt);
    expect([name, status, body.error.code]).toEqual([name, 401, 'jwt_invalid']);
    expect(body.error.message).not.toMatch(/\bana\b|\btin\b|gold/);
  }
  expect((await create(jwtFor('ana', { exp: inSeconds(-1) }))).body.error.code).toBe('jwt_expired');
  expect((await stop()).stdout).not.toContain('eyJ');
});

test('a JWKS gives the keys, and an unusable key stops the start', async () => {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const { create } = await serveVault([], {
    TROUPE_JWT_SECRET: '',
    TROUPE_JWT_PUBLIC_KEY: JSON.stringify({ keys: [publicKey.export({ format: 'jwk' })] }),
  });
  const jwt = jwtFor('ana', {}, 'ES256', (text) =>
    sign('sha256', Buffer.from(text), { key: privateKey, dsaEncoding: 'ieee-p1363' }),
  );
  expect([(await create(jwt)).status, (await create(jwtFor('ana'))).status]).toEqual([201, 401]);

  for (const [name, value] of Object.entries({
    TROUPE_JWT_SECRET: 'short',
    TROUPE_SECRET_KEY: 'short',
    TROUPE_JWT_PUBLIC_KEY: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  })) {
    const options = { cwd: folderWith(), env: { [name]: value } };
    const { status, stderr } = await troupe(['serve', vault(), '--port=0'], options);
    expect([status, stderr]).toEqual([2, expect.stringContaining(name)]);
  }
});

test("signing in goes on with a guest's request, and then the token alone opens nothing", async () => {
  const { visit, operator } = await serveVault();
  const [ana, bob] = [jwtFor('ana', { tier: 'gold' }), jwtFor('bob', { tier: 'gold' })];
  const { call, stream, say, send, C } = await visit();
  expect(await say('balance')).toBe('Please sign in.');
  const guests = await stream('GET', `${C}/events`);
  expect((await send({ text: 'who' }, ana)).body.error.code).toBe('not_signed_in');

  expect((await call('PUT', `${C}/session`, undefined, as(ana))).body).toEqual({ turn: 2 });
  await guests.ended;
  expect(JSON.stringify(guests.events)).not.toContain('ana');
  const { messages } = (await call('GET', C, undefined, as(ana))).body;
  expect(messages.at(-1).text).toBe('The balance of ana is 5.');
  expect((await call('PUT', `${C}/session`, undefined, as(ana))).body).toEqual({});
  expect(await say('who', jwtFor('ana', { tier: 'basic' }))).toBe('You are ana, basic.');

  const routes = [
    ['GET', ''],
    ['GET', '/events'],
    ['PUT', '/session'],
    ['POST', '/messages', { text: 'who' }],
  ] as const;
  for (const [method, path, body] of routes) {
    // The last has lost a claim, whose value must not live on.
    const answers = [undefined, bob, jwtFor('ana')].map((jwt) =>
      call(method, C + path, body, as(jwt)),
    );
    expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([401, 404, 404]);
  }

  const anas = await stream('GET', `${C}/events`, undefined, as(ana));
  await operator.call('PATCH', C, { session: { customer_id: 'carl' } });
  await operator.call('POST', `${C}/messages`, { text: 'balance' });
  await anas.ended;
  expect(JSON.stringify(anas.events)).not.toContain('carl');
  expect((await call('GET', C, undefined, as(ana))).status).toBe(404);
  expect((await call('DELETE', C)).status).toBe(204);
});

test('streams and sockets end when their JWT expires, and a new JWT goes on', async () => {
  const { visit, url } = await serveVault();
  const { stream, say, send, C, token } = await visit(jwtFor('ana'));
  const brief = jwtFor('ana', { exp: inSeconds(3) });
  const socket = new WebSocket(`${url}${C}/socket`, [`bearer.${token}`, `jwt.${brief}`]);
  onTestFinished(() => socket.terminate());
  const closed = once(socket, 'close');
  const { ended } = await stream('GET', `${C}/events`, undefined, as(brief));

  await ended;
  expect((await closed).map(String)).toEqual(['1008', 'jwt_expired']);
  expect((await send({ text: 'who' }, brief)).body.error.code).toBe('jwt_expired');
  expect(await say('who')).toBe('You are ana, basic.');
});

test('a sensitive question is flagged, and telemetry has refusals and verdicts but no secret', async () => {
  const collector = await startCollector();
  const { visit, url, stop, logs } = await serveVault([], {
    ...collector.env,
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true',
  });
  const jwt = jwtFor('ana');
  const { call, send, say, C } = await visit(jwt);
  const { sensitive, question } = (await send({ text: 'unlock' })).body;
  expect(sensitive).toBe(true);
  expect((await call('GET', C, undefined, as(jwt))).body.sensitive).toBe(true);
  const { body } = await send({ text: PIN });
  expect([body.messages[0].text, body.sensitive]).toEqual(['Unlocked.', undefined]);
  // From a tab in which the question is still open.
  await send({ text: PIN, question });
  await say('cash');
  await say('rude');
  const headers = { authorization: `Bearer ${TOKEN}` };
  const metrics = await (await fetch(`${url}/metrics`, { headers })).text();
  const { stdout, stderr } = await stop();

  expect(logs.filter(({ msg }) => msg === 'refused' || msg === 'guardrail')).toMatchObject([
    { agent: 'cash', tool: 'withdraw' },
    { guardrail: 'polite', on: 'input', verdict: 'block' },
  ]);
  expect(metrics).toContain('troupe_refusals_total{bot="vault",agent="cash",tool="withdraw"} 1');
  expect(metrics).toContain('guardrail="polite",on="input",verdict="block"} 1');
  const sent = collector.sent();
  for (const shown of ['troupe.refusal', 'troupe.verdict']) expect(sent).toContain(shown);
  const inputs = collector.spans().map(({ attributes }) => attributes['gen_ai.input.messages']);
  expect(inputs.join()).toContain('[pin]');
  expect(stdout + stderr + sent).not.toMatch(new RegExp(`\\b${PIN}\\b|eyJ|${JWT_SECRET}`));
});
