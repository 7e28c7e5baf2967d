import { Validator } from '@seriousme/openapi-schema-validator';
import { expect, test } from 'vitest';
import { B, serveCafe } from './client.ts';

test('a conversation is started, answered, listed, exported, set to expire and deleted', async () => {
  const { call } = await serveCafe();
  const id = 'ana/ü 1';
  const C = `${B}/${encodeURIComponent(id)}`;
  const created = await call('POST', B, { id, args: { tier: 'gold' }, start: true });
  expect(created).toMatchObject({ status: 201, body: { id } });
  expect((await call('POST', B, { id })).status).toBe(409);

  const click = { id: 'm1', text: '/click: Terrace' };
  const answer = await call('POST', `${C}/messages`, click);
  expect(answer.body).toEqual({
    turn: 2,
    status: 'ended',
    messages: [{ text: 'Bring a coat.' }, { text: "You're booked." }],
  });
  expect((await call('POST', `${C}/messages`, click)).body).toEqual(answer.body);
  expect(await call('POST', `${C}/messages?wait=false`, click)).toMatchObject({
    status: 202,
    body: { turn: 2 },
  });

  const { body: read } = await call('GET', C);
  expect(read).toMatchObject({ turns: 2, waiting: 0, args: { book_table: { tier: 'gold' } } });
  expect(read.messages[1]).toEqual({ role: 'user', text: 'Terrace' });
  expect((await call('GET', `${C}/export`)).body.turns).toHaveLength(2);
  expect((await call('PATCH', C, { expiresAfter: 60 })).body.expiresAfter).toBe(60);

  await call('POST', B, { id: 'bo' });
  const { body: first } = await call('GET', `${B}?limit=1`);
  expect(first).toMatchObject({ conversations: [{ id, expiresAfter: 60 }], next: id });
  const { body: second } = await call('GET', `${B}?limit=1&after=${encodeURIComponent(id)}`);
  expect(second).toEqual({ conversations: [expect.objectContaining({ id: 'bo' })] });

  expect((await call('DELETE', C)).status).toBe(204);
  expect((await call('GET', C)).status).toBe(404);
});

test('a bad request is told its cause, and leaves nothing behind', async () => {
  const { call } = await serveCafe();
  const { body: created } = await call('POST', B);
  const C = `${B}/${created.id}`;
  const cases = [
    ['POST', `${C}/messages`, '{"text": ', 400, 'JSON'],
    ['POST', `${C}/messages`, { text: 'Hi', imgs: [] }, 400, 'unknown key, "imgs"'],
    ['POST', `${C}/messages`, { text: ' ' }, 400, 'needs some text'],
    ['POST', `${C}/messages`, { id: 'troupe:start', text: 'Hi' }, 400, 'taken'],
    ['POST', `${B}/nobody/messages`, { text: 'Hi' }, 404, 'no such conversation'],
    ['POST', B, { agent: 'cook' }, 400, 'no agent "cook"'],
    ['POST', B, { id: 'x'.repeat(201) }, 400, '200 characters'],
    ['POST', '/v1/bots/bar/conversations', {}, 404, '"bar"'],
    ['GET', `${C}/events?after=soon`, undefined, 400, 'cursor'],
    ['GET', `${C}/events?after=7.0`, undefined, 400, 'only 0 turns'],
    ['GET', `${C}/socket`, undefined, 426, 'WebSocket'],
    ['GET', `${B}/%E0%A4`, undefined, 400, 'percent-encoded'],
    ['GET', '/v2', undefined, 404, 'no such route'],
  ] as const;
  for (const [method, path, body, status, cause] of cases) {
    expect(await call(method, path, body), path).toMatchObject({
      status,
      body: { error: { message: expect.stringContaining(cause) } },
    });
  }
  expect((await call('GET', B)).body.conversations).toMatchObject([{ turns: 0, waiting: 0 }]);
});

test('it says that it is ready, and describes itself in valid OpenAPI', async () => {
  const { call, logs, url } = await serveCafe();
  expect(logs[0]).toMatchObject({ msg: 'listening', url, bots: ['cafe'] });
  expect((await call('GET', '/healthz')).status).toBe(200);
  expect((await call('GET', '/readyz')).status).toBe(200);

  const { body: document } = await call('GET', '/openapi.json');
  expect(await new Validator().validate(document)).toEqual({ valid: true });
  for (const route of ['messages', 'events', 'socket', 'export']) {
    expect(Object.keys(document.paths)).toContain(`/v1/bots/{bot}/conversations/{id}/${route}`);
  }
});
