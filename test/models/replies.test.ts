import { getEventListeners } from 'node:events';
import { describe, expect, test } from 'vitest';
import type { ModelMessage } from '../../src/engine/ports.ts';
import { APIS, asking, bot, connected, result, tool, user } from './asking.ts';

describe.each(APIS)('%s', (api) => {
  test('streams its text and counts its tokens', async () => {
    const { provider, ask, deltas } = await connected(api);
    provider.script({
      text: 'Good morning 🌅 to you',
      usage: { input: 100, output: 7, cached: 60 },
    });

    expect(await ask({ system: 'Be kind.' })).toEqual({
      text: 'Good morning 🌅 to you',
      calls: [],
      outcome: 'done',
      model: `${api}/stand-in`,
      usage: { input: 100, output: 7, cached: 60 },
    });
    expect(deltas.length).toBeGreaterThan(1);
    expect(deltas.join('')).toBe('Good morning 🌅 to you');
    expect(provider.requests).toMatchObject([{ api, system: 'Be kind.', messages: [user('Hi')] }]);
  });

  test('calls tools in parallel, under names that the API would refuse', async () => {
    const { provider, ask } = await connected(api);
    const names = [
      'Weather Inquiry',
      'Weather_Inquiry',
      '天气',
      '订单',
      'x'.repeat(70),
      'x'.repeat(71),
    ];
    const tools = names.map((name) => tool(name, { city: {}, days: { type: 'array' } }));
    provider.script(
      (request) => ({ calls: request.tools.map((name, city) => ({ name, args: { city } })) }),
      'Done',
    );

    const { calls } = await ask({ tools });
    expect(calls.map((call) => [call.name, call.arguments])).toEqual(
      names.map((name, city) => [name, `{"city":${city}}`]),
    );
    expect(provider.requests[0]!.tools[1]).toBe('Weather_Inquiry');

    const results = calls.map((call) => result(call.id, 'Sunny'));
    await ask({
      tools,
      messages: [user('Hi'), { role: 'assistant', text: '', calls }, ...results],
    });
    const [first, second] = provider.requests;
    expect(second!.messages[1]!.calls!.map((call) => call.name)).toEqual(first!.tools);
  });

  test('passes on broken arguments, and takes none for an empty object', async () => {
    const { provider, ask } = await connected(api);
    provider.script({
      calls: [
        { name: 'a', args: '{"x": ' },
        { name: 'b', args: '' },
      ],
    });
    const { calls } = await ask({ tools: [tool('a'), tool('b')] });
    expect(calls.map((call) => call.arguments)).toEqual(['{"x":', '{}']);
  });

  test('takes a history with foreign and repeated ids, and tools that are gone', async () => {
    const { provider, ask } = await connected(api);
    const round = (id: string, text: string, failed = false): ModelMessage[] => [
      { role: 'assistant', text: ' ', calls: [{ id, name: 'old tool', arguments: '{"x' }] },
      result(id, text, failed),
    ];
    const long = 'functions.old:'.repeat(9);
    provider.script('Fine');
    await ask({
      messages: [
        user(''),
        ...round('0', 'one'),
        ...round('0', ''),
        ...round(long, '', true),
        ...round(long, 'No funds', true),
        user('Well?'),
      ],
    });

    const { messages, body } = provider.requests[0]!;
    expect(messages.filter((message) => message.role === 'tool')).toHaveLength(4);
    expect(JSON.stringify(body)).toContain(
      api === 'openai' ? 'Error: No funds' : '"No funds","is_error":true',
    );
  });

  test('merges neighbours of one role, and keeps their images', async () => {
    const { provider, ask } = await connected(api);
    const images = ['https://pictures.example/cat.png', 'data:image/png;base64,AAAA'];
    provider.script('A cat');
    await ask({
      messages: [
        bot('Hello.'),
        bot('Ask away.'),
        { role: 'user', text: 'Look', images: [images[0]!] },
        bot(''),
        { role: 'user', text: 'What is it?', images: [images[1]!] },
      ],
    });
    expect(provider.requests[0]!.messages).toEqual([
      bot('Hello.\n\nAsk away.'),
      { role: 'user', text: 'Look\n\nWhat is it?', images },
    ]);
  });

  test('refuses an image that is neither a link nor data', async () => {
    const { provider, failure } = await connected(api);
    expect(
      await failure({ messages: [{ role: 'user', text: '', images: ['cat.png'] }] }),
    ).toContain('an image must be an https: URL');
    expect(provider.requests).toEqual([]);
  });

  test.each([
    ['length', 'too-long'],
    ['refusal', 'refused'],
  ] as const)('runs no call from a reply that ends in %s', async (stop, outcome) => {
    const { provider, ask } = await connected(api);
    provider.script({ text: 'I', calls: [{ name: 'pay' }], stop }, { stop });
    expect(await ask({ tools: [tool('pay')] })).toMatchObject({ text: 'I', calls: [], outcome });
    expect(await ask()).toMatchObject({ text: '', outcome });
  });

  test('gives thinking back to its own model, and to no other', async () => {
    const { provider, ask, deltas } = await connected(api, {}, { models: ['other'] });
    provider.script({ thinking: 'Let me ponder', calls: [{ name: 'look' }] });
    provider.respond('Seen');
    const { calls, opaque } = await ask({ tools: [tool('look')] });
    expect(deltas).toEqual([]);

    const stored = JSON.parse(JSON.stringify({ role: 'assistant', text: '', calls, opaque }));
    const messages = [user('Hi'), stored, result(calls[0]!.id, 'ok')];
    await ask({ messages });
    await asking(provider.env[api], { name: `${api}/other` }).ask({ messages });
    const sent = provider.requests.map(({ body }) =>
      JSON.stringify(body).includes('Let me ponder'),
    );
    expect(sent).toEqual([false, true, false]);
  });

  test('waits for a stream that is slow but alive', async () => {
    const { provider, ask } = await connected(api, { timeout: 1, retries: 0 });
    provider.script({ text: 'steady'.repeat(25), slow: 50 });
    expect((await ask()).text).toBe('steady'.repeat(25));
  });

  test.each([
    ['before the answer', { fault: 'silence' }],
    ['within the answer', { text: 'Well', fault: 'stall' }],
    ['between retries', { status: 429, headers: { 'retry-after': '15' } }],
  ] as const)('stops with the reason when interrupted %s', async (_, answer) => {
    const { provider, ask, deltas, warnings } = await connected(api, {
      fallbacks: [{ name: 'echo' }],
    });
    const controller = new AbortController();
    provider.script(answer);
    const reply = ask({}, controller.signal);
    await expect
      .poll(() => ('text' in answer ? deltas : provider.requests).length, { timeout: 30_000 })
      .toBe(1);
    if ('status' in answer) await provider.requests[0]!.closed;

    const reason = new Error('Esc');
    controller.abort(reason);
    await expect(reply).rejects.toBe(reason);
    await provider.requests[0]!.closed;
    await expect(ask({}, controller.signal)).rejects.toBe(reason);
    expect(provider.requests).toHaveLength(1);
    expect(warnings).toEqual([]);
  });

  test('leaves no listener on the signal', async () => {
    const { provider, ask } = await connected(api);
    const { signal } = new AbortController();
    provider.script('Hello');
    await ask({}, signal);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });
});
