import { join } from 'node:path';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { execute } from '../../store/stores.ts';
import { folderWith } from '../../support/folder.ts';
import { B, clientOf, serveCafe, serveSlowCafe, TOKEN } from './client.ts';

const env = { TROUPE_TOKEN: TOKEN };

test('with a token set, only health is open without it', async () => {
  const { call, url } = await serveCafe({ env });
  await call('POST', B, { id: 'ana' });
  for (const stranger of [clientOf(url), clientOf(url, `${TOKEN}x`)]) {
    expect((await stranger.call('POST', B)).status).toBe(401);
    expect((await stranger.call('GET', B)).status).toBe(401);
    expect((await stranger.call('GET', `${B}/ana?token=${TOKEN}`)).status).toBe(401);
    await expect(stranger.socket(`${B}/ana/socket`)).rejects.toThrow('401');
    expect((await stranger.call('GET', '/readyz')).status).toBe(200);
  }
});

test("a visitor's token opens one conversation, and shows nothing of its workings", async () => {
  const store = folderWith();
  const { call, url, provider, stop } = await serveSlowCafe({
    args: ['--public', '--dev'],
    env: { ...env, TROUPE_STORE: `${store}/cafe.db` },
  });
  await call('POST', B, { id: 'bo', visitor: true });
  const stranger = clientOf(url);
  expect((await stranger.call('POST', B, { args: { tier: 'gold' } })).status).toBe(403);
  const { id, token } = (await stranger.call('POST', B)).body;
  const C = `${B}/${id}`;
  const visitor = clientOf(url, token);

  provider.script('Try the soup.', { status: 400, message: 'Account 77 is overdrawn.' });
  const good = await visitor.call('POST', `${C}/messages`, { text: 'I am allergic to nuts' });
  const streamed = { accept: 'text/event-stream' };
  const bad = await visitor.stream('POST', `${C}/messages`, { text: 'And then?' }, streamed);
  await bad.ended;
  expect(good.body.messages).toEqual([{ text: 'Try the soup.' }]);
  expect(bad.events.at(-1)).toMatchObject({ type: 'end', status: 'failed' });
  const read = await visitor.call('GET', C);
  expect(read.body.expiresAfter).toBe(7 * 86_400);
  const workings = /head_waiter|Recommend|overdrawn|tokens|args/;
  expect(JSON.stringify([good.body, bad.events, read.body])).not.toMatch(workings);
  expect(JSON.stringify((await call('GET', `${C}/export`)).body)).toMatch(/Recommend.*overdrawn/);

  const anothers = await visitor.call('GET', `${B}/bo`);
  expect(anothers.status).toBe(404);
  expect(anothers.body).toEqual((await visitor.call('GET', `${B}/nobody`)).body);
  expect((await visitor.call('DELETE', `${B}/bo`)).status).toBe(404);
  expect((await visitor.call('GET', B)).status).toBe(401);
  expect((await visitor.call('GET', `${C}/export`)).status).toBe(401);
  const linked = { text: 'Look', images: [`${url}/menu.png`] };
  expect((await visitor.call('POST', `${C}/messages`, linked)).status).toBe(400);
  await call('GET', '/v2?key=in-a-query');

  const { stdout, stderr } = await stop();
  for (const secret of [token, TOKEN, provider.key, 'allergic', 'in-a-query']) {
    expect(stdout + stderr).not.toContain(secret);
  }
  for (const file of readdirSync(store)) {
    expect(readFileSync(`${store}/${file}`).includes(token)).toBe(false);
  }
});

test('other names and other origins are refused, unless they are allowed', async () => {
  const shop = 'https://shop.example';
  const args = ['--allow-host', 'chat.example', '--allow-origin', shop];
  const { call, socket, url } = await serveCafe({ args, env });
  await call('POST', B, { id: 'ana' });
  const get = (headers: Record<string, string>) => call('GET', B, undefined, headers);

  expect((await get({ host: 'other.example' })).body.error.code).toBe('host_not_allowed');
  expect((await get({ host: 'chat.example:443' })).status).toBe(200);
  expect((await get({ origin: url })).status).toBe(200);
  for (const origin of ['https://other.example', 'http://127.0.0.1:1', 'null']) {
    expect((await get({ origin })).body.error.code).toBe('origin_not_allowed');
    await expect(socket(`${B}/ana/socket`, { origin })).rejects.toThrow('403');
  }
  await socket(`${B}/ana/socket`, { origin: shop });

  const preflight = await clientOf(url).call('OPTIONS', B, undefined, {
    origin: shop,
    'access-control-request-method': 'POST',
    'access-control-request-headers': 'authorization,bot_name',
  });
  expect(preflight.headers).toMatchObject({
    'access-control-allow-origin': shop,
    'access-control-allow-headers': 'authorization,bot_name',
  });
});

test("a visitor's streams end when the conversation expires", async () => {
  const { url, call } = await serveCafe();
  const { token } = (await call('POST', B, { id: 'desk', visitor: true })).body;
  const stream = await clientOf(url, token).stream('GET', `${B}/desk/events`);
  await call('PATCH', `${B}/desk`, { expiresAfter: 1 });
  await stream.ended;
  expect(stream.events).toEqual([]);
});

test('a visitor neither hears nor speaks in the next conversation to have the same id', async () => {
  const env = { TROUPE_STORE: join(folderWith(), 'store.db') };
  const { url, call } = await serveCafe({ env });
  const { token } = (await call('POST', B, { id: 'desk', visitor: true })).body;
  const visitor = clientOf(url, token);
  const [speaker, hearer] = [
    await visitor.socket(`${B}/desk/socket`),
    await visitor.socket(`${B}/desk/socket`),
  ];
  // Behind the server's back, as when its news is late.
  await execute(env.TROUPE_STORE, 'DELETE FROM troupe_conversations');
  await call('POST', B, { id: 'desk', visitor: true });

  speaker.send({ text: 'Me again' });
  await expect.poll(() => speaker.events).toMatchObject([{ type: 'refused' }]);
  expect((await call('POST', `${B}/desk/messages`, { text: 'A table' })).body.turn).toBe(1);
  await hearer.closed;
  expect(hearer.events).toEqual([]);
});
