import { expect, test } from 'vitest';
import { english } from '../../src/language/en/index.ts';
import { codesOf, compiled, listing, print } from './support.ts';

const helper = '{ type: llm agent, prompt: Help. }';

test('a mapping with a type is an agent, whatever its name', async () => {
  const names = [
    'return',
    'Weather Inquiry',
    'tools',
    'model',
    'x-ray',
    '__proto__',
    '客服',
    '007',
  ];
  const yaml = [
    `.base: &base ${helper}`,
    'x-notes: { any: thing }',
    ...names.map((name) => `${name}: { <<: *base }`),
    `desk: { type: Ensemble_Agent, contains: [${names.join(', ')}] }`,
  ].join('\n');
  const bot = await compiled({ yaml });
  expect([...bot.agents.keys()]).toEqual([...names, 'desk']);
  expect(bot.start).toBe('desk');
});

test('args share a variable by "ref" or by name, and are otherwise copied', async () => {
  const bot = await compiled({
    yaml: `
order: { type: flow agent, args: [books, city, day, note], steps: [set: { note: None }] }
desk:
  type: ensemble agent
  args: [basket, city, day]
  contains:
    - order:
        args: { books: ref basket, day: day }
  steps: [set: { day: Monday }]
mall: { type: ensemble agent, args: city, contains: desk }`,
  });
  expect(bot.agents.get('order')!.args.map(({ variable }) => variable)).toEqual([
    'desk.basket',
    'mall.city',
    'order.day',
    'order.note',
  ]);
  expect(bot.agents.get('desk')).toMatchObject({
    members: [{ copies: [{ from: 'desk.day', to: 'order.day' }] }],
  });
  expect(bot.variables.get('mall.city')!.args.map(({ agent }) => agent)).toEqual([
    'order',
    'desk',
    'mall',
  ]);
  expect([...bot.variables.values()].filter(({ computed }) => computed)).toMatchObject([
    { key: 'desk.day' },
  ]);
});

test("an llm agent's tools, with an agent that is named after one", async () => {
  const yaml = `
send:
  type: llm agent
  prompt: Send it.
  args: amount
  max_steps: "3"
  uses: [look, send: { confirm: "Send \${send.amount}?" }, run_command]
  steps: [call: send]`;
  const bot = await compiled({ yaml }, 'look', 'send');
  const agent = bot.agents.get('send');
  if (agent?.type !== 'llm') throw new Error('not an llm agent');
  expect(agent.maxSteps).toBe(3);
  expect(agent.uses.map(({ confirm }) => confirm && print(confirm))).toEqual([
    undefined,
    'text("Send ", <tool:send>["amount"], "?")',
    undefined,
  ]);
  expect(listing(agent.program)[0]).toBe('0 callTool tool:send');
  expect(bot.tools.get('run_command')!.origin.kind).toBe('built-in');
});

test('a built-in tool that is only mentioned is not among the tools', async () => {
  const bot = await compiled({ yaml: 'main: { type: llm agent, prompt: Never run_command. }' });
  expect(bot.tools.size).toBe(0);
});

test('fallback and exit are "default", an agent or prose', async () => {
  const bot = await compiled({
    yaml: `
helper: ${helper}
faq: { type: kb agent, faq: [{ q: Open?, a: 24 }], sources: https://example.com/faq }
a: { type: ensemble agent, contains: faq, fallback: default, exit: helper }
b: { type: ensemble agent, contains: a, fallback: Sorry., exit: Leave after 2 minutes. }`,
  });
  expect(bot.start).toBe('b');
  expect(Object.fromEntries(bot.agents)).toMatchObject({
    faq: {
      faq: [{ question: 'Open?', answer: '24' }],
      sources: [{ kind: 'url' }],
      program: [{ op: 'work', id: expect.stringMatching(/^\/answer@\w+#1$/) }],
    },
    a: { fallback: { kind: 'default' }, exit: { kind: 'agent', agent: 'helper' } },
    b: {
      fallback: { text: { value: 'Sorry.' } },
      exit: { schedule: [{ seconds: 120, ends: true }] },
    },
  });
});

test.each([
  [
    'After 10 seconds, ask this: Can we help you end a plan?  After another 45 seconds, then leave.',
    [
      { seconds: 10, say: 'Can we help you end a plan?', ends: false },
      { seconds: 45, ends: true },
    ],
  ],
  [
    'After a minute say "Back after 5 minutes: bye!" and end the chat.',
    [{ seconds: 60, say: 'Back after 5 minutes: bye!', ends: true }],
  ],
  [
    'After ten seconds say: Bye for now. Then exit.',
    [{ seconds: 10, say: 'Bye for now.', ends: true }],
  ],
  [
    "After 5s, don't leave; after 1 more minute: leave.",
    [
      { seconds: 5, ends: false },
      { seconds: 60, ends: true },
    ],
  ],
  ['Leave when the user seems done.', []],
])('the exit policy %j', (prose, schedule) => {
  expect(english.authored.parseExitPolicy(prose)).toEqual(schedule);
});

test('a misspelt member is not also a second place to start', async () => {
  const yaml = `helper: ${helper}\ndesk: { type: ensemble agent, contains: hepler }`;
  expect(await codesOf({ yaml })).toEqual(['error unknown-agent']);
});
