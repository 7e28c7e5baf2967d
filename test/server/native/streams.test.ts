import { expect, test } from 'vitest';
import { folderWith } from '../../support/folder.ts';
import { startProvider } from '../../support/provider.ts';
import { B, clientOf, endsIn, serveCafe, serveSlowCafe } from './client.ts';

const C = `${B}/ana`;
const STREAMED = { accept: 'text/event-stream' };
const PATIENT = { timeout: 10_000 };

test('a stream resumes after any of its events, on another server too', async () => {
  const env = { TROUPE_STORE: `${folderWith()}/shared.db` };
  const [one, other] = await Promise.all([serveCafe({ env }), serveCafe({ env })]);
  await one.call('POST', B, { id: 'ana', start: true });
  const whole = await other.stream('GET', `${C}/events`);
  await one.call('POST', `${C}/messages`, { text: 'Terrace' });
  await expect.poll(() => endsIn(whole.events), PATIENT).toBe(2);
  await one.stop();

  const kept = whole.events.filter(({ type }) => type !== 'draft');
  expect(kept.map(({ lastEventId }) => lastEventId)).toEqual(kept.map(({ cursor }) => cursor));
  for (const [index, { cursor }] of kept.slice(0, -1).entries()) {
    const rest = await other.stream('GET', `${C}/events`, undefined, { 'last-event-id': cursor });
    await expect.poll(() => rest.events, PATIENT).toEqual(kept.slice(index + 1));
  }

  await other.call('DELETE', C);
  await whole.ended;
});

test("a model's words come as drafts, and then once as the message", async () => {
  const { call, stream, answer } = await serveSlowCafe();
  await call('POST', B, { id: 'ana' });
  const { events, ended } = await stream('POST', `${C}/messages`, { text: 'Hi' }, STREAMED);
  answer('Try the soup of the day.');
  await ended;
  const textOf = (kind: string) => events.filter(({ type }) => type === kind).map((it) => it.text);
  expect(textOf('draft').join('')).toBe('Try the soup of the day.');
  expect(textOf('message')).toEqual(['Try the soup of the day.']);
  expect(events.at(-1)).toMatchObject({ type: 'end', turn: 1 });
});

test('what a flow says before slow work is seen while it waits', async () => {
  const provider = await startProvider();
  provider.respond({ fault: 'silence' });
  const { call, stream } = await serveCafe(
    { args: ['--drain=0'], env: provider.env.openai },
    {
      'agents.yml': `
main:
  type: flow agent
  steps:
    - bot: One moment.
    - call: cook
cook:
  type: llm agent
  prompt: Name a dish.
`,
    },
  );
  await call('POST', B, { id: 'ana', start: true });
  const { events } = await stream('GET', `${C}/events`);
  await expect
    .poll(() => events, PATIENT)
    .toMatchObject([{ type: 'draft', turn: 1, index: 0, text: 'One moment.' }]);
});

test("a visitor's socket answers in order, refuses a bad frame and resumes", async () => {
  const { call, url } = await serveCafe();
  const { token } = (await call('POST', B, { id: 'ana', visitor: true })).body;
  const { socket } = clientOf(url, token);
  const { ws, send, events } = await socket(`${C}/socket`);
  ws.send('hello?');
  send({ id: 'a', text: '/init' });
  send({ id: 'b', text: '/click: Inside' });
  await expect.poll(() => endsIn(events), PATIENT).toBe(2);
  const [refused, ...kept] = events.filter(({ type }) => type !== 'draft');
  expect(refused).toMatchObject({ type: 'refused', error: { code: 'invalid_request' } });
  const text = 'Inside or on the terrace?';
  const { question } = kept[0];
  expect(question).toEqual(expect.any(String));
  expect(kept).toEqual([
    { turn: 1, cursor: '1.0', type: 'message', text, buttons: ['Inside', 'Terrace'], question },
    { turn: 1, cursor: '1.1', type: 'end', status: 'waiting', question },
    { turn: 2, cursor: '2.0', type: 'user', id: 'b', text: 'Inside' },
    { turn: 2, cursor: '2.1', type: 'message', text: "You're booked." },
    { turn: 2, cursor: '2.2', type: 'end', status: 'ended' },
  ]);

  const again = await socket(`${C}/socket?after=2.0`);
  await expect.poll(() => again.events, PATIENT).toEqual(kept.slice(3));
});
