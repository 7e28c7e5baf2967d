import { expect, test } from 'vitest';
import { B, clientOf, serveCafe, serveSlowCafe, TOKEN } from './client.ts';

const PATIENT = { timeout: 10_000 };

function refusal(status: number, code: string) {
  const headers = { 'retry-after': expect.stringMatching(/^\d+$/) };
  return { status, headers, body: { error: { code } } };
}

test('a burst gets no more turns than the limit, and a conversation no longer a queue', async () => {
  const { call, answer } = await serveSlowCafe({ args: ['--max-turns=3', '--max-waiting=2'] });
  const send = (id: string) => call('POST', `${B}/${id}/messages?wait=false`, { text: 'Hi' });
  const ids = Array.from({ length: 20 }, (_, index) => `guest${index}`);
  for (const id of ['ana', ...ids]) await call('POST', B, { id });

  await send('ana');
  await send('ana');
  expect(await send('ana')).toMatchObject(refusal(429, 'too_many_waiting'));

  const burst = await Promise.all(ids.map(send));
  const refused = burst.filter(({ status }) => status !== 202);
  expect(refused).toMatchObject(Array(18).fill(refusal(503, 'busy')));
  expect((await call('POST', B, { id: 'late', start: true })).status).toBe(503);
  expect((await call('GET', `${B}/late`)).status).toBe(404);

  answer('Soup.');
  await expect.poll(async () => (await send('ana')).status, PATIENT).toBe(202);
});

test('bodies, frames and open streams have their limits', async () => {
  const { call, stream, socket } = await serveCafe({ args: ['--max-body=1kb', '--max-streams=2'] });
  await call('POST', B, { id: 'ana' });
  const long = { text: 'a'.repeat(2000) };
  expect(await call('POST', `${B}/ana/messages`, long)).toMatchObject({
    status: 413,
    body: { error: { message: expect.stringContaining('1024 bytes') } },
  });

  const events = await stream('GET', `${B}/ana/events`);
  const { send, closed } = await socket(`${B}/ana/socket`);
  expect(await call('GET', `${B}/ana/events`)).toMatchObject(refusal(503, 'too_many_streams'));
  await expect(socket(`${B}/ana/socket`)).rejects.toThrow('503');

  send(long);
  expect(await closed).toBe(1009);
  events.close();
  const reopen = () => socket(`${B}/ana/socket`).then(Boolean, () => false);
  await expect.poll(reopen, PATIENT).toBe(true);
  await expect.poll(reopen, PATIENT).toBe(true);
});

test("visits, frames and wrong tokens count against a client's rate", async () => {
  const { url } = await serveCafe({
    args: ['--public', '--rate=3', '--trust-proxy=127.0.0.1'],
    env: { TROUPE_TOKEN: TOKEN },
  });
  const { id, token } = (await clientOf(url).call('POST', B)).body;
  const { send, events } = await clientOf(url, token).socket(`${B}/${id}/socket`);
  send({ id: 'third', text: 'Hi' });
  send({ id: 'fourth', text: 'Hi' });
  await expect
    .poll(() => events.filter(({ type }) => type === 'refused'), PATIENT)
    .toMatchObject([{ id: 'fourth', error: { code: 'rate_limited' } }]);
  expect(await clientOf(url).call('POST', B)).toMatchObject(refusal(429, 'rate_limited'));

  const another = { 'x-forwarded-for': '192.0.2.7' };
  expect((await clientOf(url).call('POST', B, {}, another)).status).toBe(201);
  const statuses = [];
  for (const mistyped of ['a', 'b', 'c', 'd']) {
    statuses.push((await clientOf(url, mistyped).call('GET', B, undefined, another)).status);
  }
  expect(statuses).toEqual([401, 401, 401, 429]);
});
