import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, execute } from '../../store/stores.ts';
import { DESK_FILES, LEFT } from '../desk-bot.ts';
import { clientOf } from '../native/client.ts';
import {
  CONFIG,
  messengerEvent,
  OPERATOR_TOKEN,
  serveInChannels,
  slackEvent,
  textsOf,
} from './serve.ts';

const DAY_MS = 86_400_000;

async function start() {
  const approved = CONFIG.replace('verify_token', 'human_agent: true, verify_token');
  const served = await serveInChannels({
    desk: DESK_FILES,
    approved: { ...DESK_FILES, 'config.yml': approved },
  });
  const { call } = clientOf(served.server.url, OPERATOR_TOKEN);
  return {
    ...served,
    operator: (bot: string, id: string) => (route: string, body?: object) =>
      call('POST', `/v1/bots/${bot}/conversations/${id}/${route}`, body),
    hear: async (count: number) => textsOf(await served.next(count)),
    passDays: (days: number) =>
      execute(
        join(served.root, 'store.db'),
        `UPDATE troupe_turns SET accepted_at = accepted_at - ${days * DAY_MS}`,
      ),
  };
}

test("a person's words, an event and a reminder reach Slack, and a silent bot sends nothing", async () => {
  const { slack, operator, hear, server } = await start();
  const post = operator('desk', 'slack:U1:D1');
  for (const text of ['/init', 'person', 'Anyone?']) await slack('desk', slackEvent(text));
  await post('replies', { author: '<@U2>', text: '2*3*4 <!channel>' });
  await post('release');
  await post('events', LEFT);
  await slack('desk', slackEvent('remind'));
  expect(await hear(10)).toEqual([
    ...['What now?', 'One moment.', '&lt;@U2&gt;: 2*3*4 &lt;!channel&gt;'],
    ...['I am back.', 'What now?', 'Parcel P7 has left.', 'What now?'],
    ...['What now?', 'Time for tea.', 'What now?'],
  ]);
  expect(server.logs.filter(({ msg }) => msg === 'reply not delivered')).toEqual([]);
});

test("what comes after Messenger's 24 hours waits for the user's next message", async () => {
  const { messenger, operator, hear, kinds, passDays, server } = await start();
  const post = operator('desk', 'facebook:7');
  await messenger('desk', [messengerEvent('/init')]);
  await post('events', LEFT);
  await messenger('desk', [messengerEvent('order')]);
  await hear(4);
  expect(kinds).toEqual(['RESPONSE', 'UPDATE', 'UPDATE', 'RESPONSE']);

  await passDays(2);
  await post('replies', { author: 'Sam', text: 'Sorry for the wait.' });
  await post('release');
  await post('events', { name: 'paid', args: { amount: 5 } });
  await eventually(() => server.logs.filter(({ msg }) => msg === 'reply held')).toHaveLength(2);
  expect(kinds).toHaveLength(4);
  // The user has not seen the question, so this confirms nothing.
  await messenger('desk', [messengerEvent('yes')]);
  const heard = await hear(4);
  expect(heard).toEqual([
    'Sam: Sorry for the wait.',
    'Ship it?',
    expect.stringContaining('earlier question'),
    'Ship it?',
  ]);
  await messenger('desk', [messengerEvent('yes')]);
  expect(await hear(2)).toEqual(['Shipped.', 'What now?']);
});

test('with `human_agent`, a person can write in Messenger for seven days', async () => {
  const { messenger, operator, hear, kinds, passDays, server } = await start();
  const post = operator('approved', 'facebook:7');
  await messenger('approved', [messengerEvent('/init')]);
  await post('replies', { author: 'Sam', text: 'Soon.' });
  await hear(2);
  await passDays(2);
  await post('replies', { author: 'Sam', text: 'Later.' });
  expect(await hear(1)).toEqual(['Sam: Later.']);
  await passDays(5);
  await post('replies', { author: 'Sam', text: 'Too late.' });
  await eventually(() => server.logs.map(({ msg }) => msg)).toContain('reply held');
  await messenger('approved', [messengerEvent('Hello?')]);
  expect(await hear(1)).toEqual(['Sam: Too late.']);
  expect(kinds).toEqual(['RESPONSE', 'RESPONSE', 'HUMAN_AGENT', 'RESPONSE']);
});

test("a person's words are no Markdown, in Slack or Messenger", async () => {
  const { slack, messenger, operator, hear } = await start();
  const reply = { author: 'Sam', text: '**a** [b](https://c.example) &deg;\n# d\n\n\n1. e\n1. f' };
  await slack('desk', slackEvent('/init'));
  await hear(1);
  await operator('desk', 'slack:U1:D1')('replies', reply);
  expect(await hear(1)).toEqual([`Sam: ${reply.text.replace('&', '&amp;')}`]);

  await messenger('desk', [messengerEvent('/init')]);
  await hear(1);
  await operator('desk', 'facebook:7')('replies', reply);
  expect(await hear(1)).toEqual([`Sam: ${reply.text}`]);
});
