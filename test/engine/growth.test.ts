import { describe, expect, test } from 'vitest';
import { calls, means, talkTo } from '../support/talk.ts';

const flow = (name: string, description: string, steps = `[bot: Here is ${name}.]`) =>
  `${name}: { type: flow agent, description: ${description}, args: [size: integer], steps: ${steps} }`;

/** The agents that matter come last, where a list that was merely cut off would lose them. */
function mall(count: number) {
  const agents = [
    ...Array.from({ length: count - 5 }, (_, at) => flow(`stall_${at}`, `Sells trinket ${at}.`)),
    flow('cobbler', 'Mends shoes.', '[ask: size, bot: "Size ${size}."]'),
    flow('florist', 'Delivers flowers.'),
    flow('locksmith', 'Cuts keys.', '[ask: size, bot: Cut.]'),
    'guide: { type: llm agent, examples: [Show me round], prompt: Show the user round. }',
    'faq: { type: kb agent, faq: [{ q: Where do I park?, a: On the roof. }] }',
  ];
  const names = agents.map((agent) => agent.split(':')[0]);
  return [...agents, `main: { type: ensemble agent, contains: [${names.join(', ')}] }`].join('\n');
}

/** Scripts a reading, and gives the agents that the model was told of. */
function reading(chat: Awaited<ReturnType<typeof talkTo>>, ...meaning: Parameters<typeof means>) {
  const listed: string[] = [];
  chat.model.script((request) => {
    listed.push(
      ...(request.system.match(/(?<=^- )(?:stall_\d+|cobbler|florist|locksmith|guide|faq)\b/gm) ??
        []),
    );
    return means(...meaning)(request);
  });
  return listed;
}

describe('a bot of many agents', () => {
  test.each([40, 41, 500])(
    'of %i tells its model of 40, the right one among them',
    async (count) => {
      const chat = await talkTo(mall(count), { api: 'openai' });
      const listed = reading(chat, 'route', { agents: ['florist'] });
      expect(await chat.send('a flower for Ann')).toMatchObject({
        text: 'Here is florist.',
        modelCalls: 1,
      });
      expect(listed).toHaveLength(40);
      expect(listed).toEqual(expect.arrayContaining(['florist', 'faq']));
    },
  );

  test('keeps a waiting task and a recent one on the list, whatever the words', async () => {
    const chat = await talkTo(mall(100), { api: 'openai' });
    for (const [text, agent] of Object.entries({
      flowers: 'florist',
      shoes: 'cobbler',
      keys: 'locksmith',
    })) {
      reading(chat, 'route', { agents: [agent] });
      await chat.send(`some ${text}`);
    }
    const listed = reading(chat, 'route', { agents: ['cobbler'] });
    await chat.send('back to that trinket');
    expect(listed).toEqual(expect.arrayContaining(['cobbler', 'florist']));
    expect(await chat.says('9')).toEqual(['Size 9.']);
  });

  test('takes an example word for word with no routing call, and routes offline', async () => {
    const chat = await talkTo(mall(100), { api: 'openai' });
    chat.model.script({ text: 'This way.' });
    expect(await chat.send('Show me round')).toMatchObject({ text: 'This way.', modelCalls: 1 });
    const offline = await talkTo(mall(100));
    expect(await offline.says('deliver some flowers')).toEqual(['Here is florist.']);
  });

  test('routes a hand-off by the need that it states, and its tools never change', async () => {
    const chat = await talkTo(mall(100), { api: 'anthropic' });
    chat.model.script(
      { text: 'A bouquet?' },
      calls('hand_off', { need: 'Have flowers delivered' }),
    );
    const listed = reading(chat, 'route', { agents: ['florist'] });
    await chat.send('Show me round');
    expect(await chat.send('go on then')).toMatchObject({
      text: 'Here is florist.',
      modelCalls: 2,
    });
    expect(listed).toContain('florist');
    const [first, second] = chat.model.requests;
    expect(second!.tools).toEqual(first!.tools);
    expect(JSON.stringify(first!.tools)).not.toContain('stall');
  });

  test.each([
    ['none', [], 'No other agent does that'],
    ['ambiguous', ['cobbler', 'locksmith'], 'Cuts keys.'],
  ])(
    'leaves the user with the llm agent when its hand-off reads as %s',
    async (intent, agents, told) => {
      const chat = await talkTo(mall(100), { api: 'openai' });
      chat.model.script(calls('hand_off', { need: 'Shoes or keys' }), means(intent, { agents }), {
        text: 'Tell me more.',
      });
      expect(await chat.says('Show me round')).toEqual(['Tell me more.']);
      expect(JSON.stringify(chat.model.requests.at(-1))).toContain(told);
    },
  );
});

describe('a flow that loops', () => {
  const till = (opening = '') => `
    main:
      args: [rate: integer, count: integer, total: { type: integer, default: 0 }]
      steps:
        ${opening}
        - label: again
        - ask: count
        - set: { total: "\${total + count}" }
        - bot: That makes \${total}.
        - set: { count: None }
        - next: again
  `;

  test('keeps no more at its fortieth lap than at its fifth', async () => {
    const chat = await talkTo(till());
    await chat.start();
    const sizes = [];
    for (let lap = 1; lap <= 40; lap += 1) {
      expect(await chat.says('1')).toContain(`That makes ${lap}.`);
      sizes.push(JSON.stringify(chat.conversation.state.stack).length);
    }
    expect(sizes[39]).toBeLessThan(1.1 * sizes[4]!);
  });

  test('can still go back to a value from before the loop, undoing every lap', async () => {
    const chat = await talkTo(till('- ask: rate'), { api: 'openai' });
    await chat.start();
    for (const text of ['5', '1', '2', '3']) await chat.send(text);
    chat.model.script(means('correct', { args: { 'main.rate': 6 } }));
    await chat.send('the rate was six');
    expect(chat.conversation.args.main).toMatchObject({ rate: 6, total: 0 });
  });
});
