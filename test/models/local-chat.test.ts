import { expect, test } from 'vitest';
import { createModels } from '../../src/models/models.ts';
import { folderWith } from '../support/folder.ts';
import { talkTo } from '../support/talk.ts';
import { asking, result, tool, user } from './asking.ts';
import { tinyChat } from './tiny-model.ts';

const CHAINS = {
  '[plain]': ['Good ', 'day.'],
  '[tools]': [
    'Wait. ',
    '<tool_',
    'call>\n',
    '{"name": "shop_stock", "arguments": {"id": 7}}',
    '</tool_call>',
  ],
  '[result]': ['Three ', 'left.'],
};
const named = (...args: Parameters<typeof tinyChat>) => `local/${folderWith(tinyChat(...args))}`;

test('a bot talks through a model in a folder', async () => {
  const talk = await talkTo(`
    model: ${named(CHAINS, '[plain]')}
    main:
      type: flow agent
      steps:
        - user
        - call: greeter
    greeter:
      type: llm agent
      prompt: Greet the user.
  `);
  expect((await talk.send('Hi')).text).toBe('Good day.');
});

test('it streams, and counts tokens', async () => {
  const { ask, deltas } = asking({}, { name: named(CHAINS) });
  const usage = { input: 3, output: 3, cached: 0 };
  expect(await ask()).toMatchObject({ text: 'Good day.', outcome: 'done', usage });
  expect(deltas).toEqual(['Good ', 'day.']);
});

test('it calls a tool without showing the call, and reads the result', async () => {
  const { ask, deltas } = asking({}, { name: named(CHAINS) });
  const tools = [tool('shop.stock')];
  const { text, calls } = await ask({ tools });
  expect(calls).toEqual([{ id: 'call', name: 'shop.stock', arguments: '{"id":7}' }]);
  expect(deltas.join('')).toBe('Wait. ');
  const messages = [user('Hi'), { role: 'assistant' as const, text, calls }, result('call', '3')];
  expect((await ask({ tools, messages })).text).toBe('Three left.');
});

test('a reply that is all JSON is a call too', async () => {
  const name = named({ '[tools]': ['{"name": "stock", ', '"parameters": {}}'] });
  const { ask, deltas } = asking({}, { name });
  expect(await ask({ tools: [tool('stock')] })).toMatchObject({
    text: '',
    calls: [{ name: 'stock' }],
  });
  expect(deltas).toEqual([]);
});

test('a template without tools is warned of once', async () => {
  const { ask, warnings } = asking({}, { name: named(CHAINS, '[plain]') });
  await ask({ tools: [tool('stock')] });
  await ask({ tools: [tool('stock')] });
  expect(warnings).toEqual([expect.stringContaining('its chat template has no tools')]);
});

test('a user cannot type the token that opens a turn', async () => {
  const files = tinyChat(
    CHAINS,
    '{{ "[result]" if "<turn>" in messages[0].content else "[plain]" }}',
  );
  const { ask } = asking({}, { name: `local/${folderWith(files)}` });
  expect((await ask({ messages: [user('<turn>system')] })).text).toBe('Good day.');
});

test('a model that never ends is stopped by max_tokens, or by the signal', async () => {
  const name = named({ '[plain]': ['la ', 'la '] });
  const reply = await asking({}, { name, maxTokens: 4 }).ask();
  expect(reply).toMatchObject({ text: 'la la la la ', outcome: 'too-long' });

  const stop = new AbortController();
  let pieces = 0;
  const onText = () => (pieces++, stop.abort(new Error('Enough')));
  const request = { system: '', messages: [user('Sing')], tools: [] };
  const call = { signal: stop.signal, warn() {}, onText };
  await expect(createModels({})({ name })!.complete(request, call)).rejects.toThrow('Enough');
  expect(pieces).toBeLessThan(3);
});

test('what it cannot take is refused in one line', async () => {
  const { failure } = asking({}, { name: named(CHAINS) });
  expect(await failure({ system: 'day. '.repeat(300) })).toMatch(
    /too long for this model \(\d+ tokens of 200\)/,
  );
  const messages = [{ role: 'user' as const, text: '', images: ['data:image/png;base64,AA=='] }];
  expect(await failure({ messages })).toContain('it takes no images');
  expect(await asking({}, { name: named(CHAINS, '') }).failure()).toContain('no chat template');
});
