import { describe, expect, test } from 'vitest';
import { APIS, means, talkTo } from '../support/talk.ts';

const BOT = `
  order:
    type: flow agent
    description: Order tea.
    steps:
      - bot: Which tea?
      - user
  help:
    type: kb agent
    faq:
      - q: What does shipping cost?
        a: Four dollars.
  shop:
    type: ensemble agent
    contains: [order, help]
`;

const REPLY = 'It is "four" dollars \\\\ a tin 🍵.\nNo more than that.';

describe.each(APIS)('%s', (api) => {
  test("a kb agent's answer streams out of the routing call", async () => {
    const { model, send } = await talkTo(BOT, { api });
    model.script(means('route', { agents: ['help'], reply: REPLY }));
    const { events, messages } = await send('Is shipping dear?');

    const deltas = events.filter((event) => event.type === 'delta');
    expect(deltas.length).toBeGreaterThan(3);
    expect(deltas.map(({ text }) => text).join('')).toBe(REPLY);
    expect(messages).toEqual([REPLY]);
  });

  test('an answer that waits for another task does not', async () => {
    const { model, send } = await talkTo(BOT, { api });
    model.script(means('route', { agents: ['order', 'help'], reply: REPLY }));
    const { events, messages } = await send('Tea please, and is shipping dear?');

    expect(messages).toContain('Which tea?');
    expect(events.filter(({ type }) => type === 'delta')).toEqual([]);
  });
});
