import { expect, test } from 'vitest';
import type { ModelMessage } from '../../src/engine/ports.ts';
import { createModels } from '../../src/models/models.ts';
import { asking, bot, result, user } from './asking.ts';

const echo = () => asking({}, { name: 'echo' });
const tools = [
  {
    name: 'weather',
    description: 'Get the weather.',
    parameters: { type: 'object', properties: { city: { enum: ['York', 'New York', 'Rome'] } } },
  },
];

test('streams its messages with their roles, and understands nothing', async () => {
  const { ask, deltas } = echo();
  const { text } = await ask({ system: 'Be kind.', messages: [bot('Hello'), user('Hi')] });
  expect(text).toBe('system: Be kind.\nassistant: Hello\nuser: Hi');
  expect(deltas).toEqual(['system: Be kind.\n', 'assistant: Hello\n', 'user: Hi']);
  expect(createModels({})({ name: 'echo' })!.understands).toBe(false);
});

test('calls a tool, then shows its result', async () => {
  const { ask } = echo();
  const asked = user('Please get the weather in new york!');
  const { calls } = await ask({ tools, messages: [asked] });
  expect(calls).toMatchObject([{ name: 'weather', arguments: '{"city":"New York"}' }]);

  const messages: ModelMessage[] = [
    asked,
    { role: 'assistant', text: '', calls },
    result(calls[0]!.id, 'Rain'),
  ];
  expect(await ask({ tools, messages })).toMatchObject({
    calls: [],
    text: `user: ${asked.text}\nassistant: weather({"city":"New York"})\ntool: Rain`,
  });
});

test.each(['Get the weather', 'Rome', 'Get the weather for Romeo'])(
  'calls none for %j',
  async (text) => {
    expect((await echo().ask({ tools, messages: [user(text)] })).calls).toEqual([]);
  },
);

test('does not repeat its own echoes', async () => {
  const { ask } = echo();
  const { text } = await ask({ messages: [user('One'), bot((await ask()).text), user('Two')] });
  expect(text).toBe('user: One\nassistant: [an earlier echo]\nuser: Two');
});
