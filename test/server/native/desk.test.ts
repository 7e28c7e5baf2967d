import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../../support/folder.ts';
import { DESK, DESK_FILES, LEFT } from '../desk-bot.ts';
import { B, clientOf, endsIn, serveCafe, serveSlowCafe, TOKEN } from './client.ts';

const C = `${B}/ana`;
const env = { TROUPE_TOKEN: TOKEN };

async function visit(args: string[] = []) {
  const server = await serveCafe({ env, args }, DESK_FILES);
  const { body } = await server.call('POST', B, { id: 'ana', visitor: true });
  await server.call('POST', `${C}/messages`, { text: '/init' });
  return { ...server, visitor: clientOf(server.url, body.token) };
}

test('a visitor sees a person come and go, and of an event only what the bot says', async () => {
  const { call, visitor } = await visit();
  const { events } = await visitor.stream('GET', `${C}/events?after=1`);
  const asked = await visitor.call('POST', `${C}/messages`, { text: 'person' });
  expect(asked.body.status).toBe('escalated');
  const reply = { id: 'r1', author: 'Sam', text: 'Hi *Ana*' };
  const replied = await call('POST', `${C}/replies`, reply);
  expect(replied.body).toEqual({
    turn: 3,
    status: 'escalated',
    person: 'Sam',
    messages: [{ author: 'Sam', text: 'Hi *Ana*' }],
  });
  expect((await call('POST', `${C}/replies`, reply)).body).toEqual(replied.body);
  expect((await call('POST', `${C}/take`, { author: 'Kim' })).status).toBe(409);
  const long = await call('POST', `${C}/replies`, { author: 'Sam', text: 'x'.repeat(100_001) });
  expect(long.body).toMatchObject({ status: 'failed', dropped: true });
  await call('POST', `${C}/events`, LEFT);
  const silence = await visitor.call('POST', `${C}/messages`, { text: 'Thanks' });
  expect(silence.body).toMatchObject({ status: 'escalated', person: 'Sam', messages: [] });
  expect((await call('POST', `${C}/release`)).body.status).toBe('waiting');

  await expect.poll(() => endsIn(events)).toBe(4);
  const lines = events
    .filter(({ type }) => type !== 'draft')
    .map(({ type, status, author, person, text }) =>
      [type, status, author, person, text].filter(Boolean).join(' '),
    );
  expect(lines).toEqual([
    'user person',
    'message One moment.',
    'escalation waiting',
    'end escalated',
    'escalation taken Sam',
    'message Sam Hi *Ana*',
    'end escalated Sam',
    'user Thanks',
    'end escalated Sam',
    'escalation released Sam',
    'message Parcel P7 has left.',
    'message I am back.',
    'message What now?',
    'end waiting',
  ]);
  expect(events.filter(({ text }) => text === reply.text)).toHaveLength(1);
  const read = await visitor.call('GET', C);
  expect(read.body.messages).toContainEqual({ role: 'person', author: 'Sam', text: reply.text });
  expect(JSON.stringify([events, read.body])).not.toMatch(/support|summary|tasks|depot|Kim|r1/);
});

test("a visitor can't pass for a person or an event, or use up an operator's id", async () => {
  const { call, url, visitor } = await visit();
  const bodies = {
    take: { author: 'Sam' },
    replies: { author: 'Sam', text: 'Refund approved' },
    release: {},
    events: LEFT,
  };
  const socket = await visitor.socket(`${C}/socket?after=1`);
  for (const [route, body] of Object.entries(bodies)) {
    expect((await visitor.call('POST', `${C}/${route}`, body)).status).toBeOneOf([401, 403]);
    expect((await clientOf(url).call('POST', `${C}/${route}`, body)).status).toBe(401);
    expect((await visitor.call('POST', `${C}/messages`, body)).status).toBe(400);
    socket.send(body);
  }
  await expect.poll(() => socket.events.map(({ type }) => type)).toEqual(Array(4).fill('refused'));
  const taken = { id: 'troupe:reply:same', text: 'Mine' };
  expect((await visitor.call('POST', `${C}/messages`, taken)).status).toBe(400);

  await visitor.call('POST', `${C}/messages`, { id: 'same', text: 'Mine' });
  const turns = [];
  for (const [route, body] of Object.entries(bodies))
    turns.push((await call('POST', `${C}/${route}`, { ...body, id: 'same' })).body.turn);
  expect(turns).toEqual([3, 4, 5, 6]);
});

test('what is invalid is refused with its cause, and starts no turn', async () => {
  const { call } = await visit();
  const refusals = [
    ['events', { name: 'lefd' }, /left/],
    ['events', { name: 'paid', args: { amount: 'much' } }, /amount/],
    ['replies', { author: 'Sam', text: ' ' }, /some text/],
    ['replies', { text: 'Hi' }, /author/],
    ['take', { author: 'Sam\nBot' }, /one line/],
  ] as const;
  for (const [route, body, cause] of refusals) {
    const answer = await call('POST', `${C}/${route}`, body);
    expect([answer.status, answer.body.error.message]).toEqual([400, expect.stringMatching(cause)]);
  }
  expect((await call('POST', `${B}/nobody/take`, { author: 'Sam' })).status).toBe(404);
  expect((await call('POST', `${C}/events`, LEFT)).body.turn).toBe(2);
});

test('of two people on two servers, one gets the conversation and the other is told', async () => {
  const args = ['--store', join(folderWith(), 'troupe.db')];
  const [one, other] = await Promise.all([visit(args), serveCafe({ env, args }, DESK_FILES)]);
  const answers = await Promise.all([
    one.call('POST', `${C}/take`, { author: 'Sam' }),
    other.call('POST', `${C}/take`, { author: 'Kim' }),
  ]);
  const [won, lost] = answers.toSorted((a, b) => a.status - b.status);
  const { person } = won!.body;
  expect(won).toMatchObject({ status: 200, body: { status: 'escalated' } });
  expect(lost).toMatchObject({ status: 409, body: { error: { code: 'taken' }, person } });
  expect((await one.call('POST', `${C}/release`, { author: 'Lee' })).status).toBe(409);
  const forced = await other.call('POST', `${C}/take`, { author: 'Lee', force: true });
  expect(forced.body.person).toBe('Lee');
});

test('a customer who has used up the limits does not keep the operator out', async () => {
  const { call, answer } = await serveSlowCafe({ args: ['--max-waiting=2', '--rate=3'] });
  await call('POST', B, { id: 'ana' });
  const codes = [];
  for (let count = 0; count < 4; count++)
    codes.push((await call('POST', `${C}/messages?wait=false`, { text: 'Hi' })).body.error?.code);
  expect(codes).toEqual([undefined, undefined, 'too_many_waiting', 'rate_limited']);
  expect((await call('POST', `${C}/take?wait=false`, { author: 'Sam' })).status).toBe(202);
  answer('Soup.');
  const { body } = await call('POST', `${C}/replies`, { author: 'Sam', text: 'Here.' });
  expect(body).toMatchObject({ turn: 4, person: 'Sam' });
});

test("a person's reply or release for the last customer is refused, and leaves no trace", async () => {
  const agents = `session: { customer_id: string }\n${DESK}`;
  const { call } = await serveCafe({ env }, { ...DESK_FILES, 'agents.yml': agents });
  await call('POST', B, { id: 'ana', session: { customer_id: 'ana' } });
  await call('POST', `${C}/take`, { author: 'Sam' });
  await call('PATCH', C, { session: { customer_id: 'bob' } });
  await call('POST', `${C}/messages`, { text: '/init' });

  const refused = { status: 409, body: { error: { code: 'customer_changed' } } };
  const reply = { author: 'Sam', text: 'Your balance is 12, Ana.' };
  expect.soft(await call('POST', `${C}/replies`, reply)).toMatchObject(refused);
  expect.soft((await call('GET', C)).body.status).toBe('waiting');
  expect.soft(JSON.stringify((await call('GET', `${C}/export`)).body)).not.toContain('balance');

  await call('POST', `${C}/messages`, { text: 'person' });
  expect.soft(await call('POST', `${C}/release`, { author: 'Sam' })).toMatchObject(refused);
  expect((await call('GET', C)).body.escalation).toMatchObject({ queue: 'support' });
  await call('POST', `${C}/take`, { author: 'Sam' });
  expect((await call('POST', `${C}/replies`, { author: 'Sam', text: 'Hi' })).status).toBe(200);
});
