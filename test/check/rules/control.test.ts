import { expect, test } from 'vitest';
import { diagnosticsOf, findings } from '../findings.ts';

/** Each step is on its own line, the first on line 4. */
const flow = (...steps: string[]) =>
  ['main:', '  args: [n]', '  steps:', ...steps.map((step) => `    - ${step}`)].join('\n');
const agent = (name: string, steps: string) => `${name}: { type: flow agent, steps: [${steps}] }`;
const claims = (key: string, examples: string) =>
  `{ ${key}: 'the user claims ${examples}', then: [bot: x] }`;

test.each([
  [
    'a step after return',
    flow('return: success', 'bot: a', 'bot: b'),
    ['5 warning unreachable-step'],
  ],
  ['a step that a label leads to', flow('next: on', 'label: on', 'bot: a'), []],
  [
    'a step after a bounded jump',
    flow('label: top', 'user', '{ next: top, tries: 2 }', 'bot: a'),
    [],
  ],
  [
    'a step after branches that all leave',
    flow('user', '{ if: n == 1, then: [return: success], else: [return: error] }', 'bot: a'),
    ['6 warning unreachable-step'],
  ],
  [
    'subflows that nothing runs',
    `${flow('bot: a')}\n  one: [bot: b]\n  two: [bot: c]`,
    ['5 warning unreachable-step', '6 warning unreachable-step'],
  ],
  [
    'an agent that nothing runs',
    `${flow('bot: a')}\n${agent('lost', 'bot: b')}`,
    ['5 warning unreachable-agent'],
  ],
  ['a fallback agent', `${flow('user')}\n  fallback: human\n${agent('human', 'bot: b')}`, []],

  ['a loop with no way out', flow('label: top', 'bot: a', 'next: top'), ['6 error endless-loop']],
  [
    'a loop on a test that never changes',
    flow('user', 'label: top', '{ if: n == 1, then: [next: top] }'),
    ['6 warning endless-loop'],
  ],
  [
    'such a loop inside one that waits',
    flow('label: out', 'user', 'label: top', '{ if: n == 1, then: [next: top] }', 'next: out'),
    ['7 warning endless-loop'],
  ],
  [
    'a loop that counts',
    flow(
      'set: { n: 0 }',
      'label: top',
      'set: { n: "${n + 1}" }',
      '{ if: n < 3, then: [next: top] }',
    ),
    [],
  ],
  [
    'a loop whose branch has tries',
    flow('user', 'label: top', '{ if: n == 1, tries: 2, then: [next: top] }'),
    [],
  ],
  [
    'a loop that waits in what it calls',
    `${flow('label: top', 'call: chat', 'next: top')}\n${agent('chat', 'user')}`,
    [],
  ],
  [
    'a loop that waits in a subflow',
    `${flow('label: top', 'call: listen', 'next: top')}\n  listen: [user]`,
    [],
  ],

  [
    'agents that call each other',
    [flow('call: a'), agent('a', 'call: b'), agent('b', 'call: a')].join('\n'),
    ['6 error endless-calls'],
  ],
  [
    'the same, with a wait',
    [flow('call: a'), agent('a', 'user, call: a')].join('\n'),
    ['5 warning endless-calls'],
  ],
  [
    'a subflow that calls itself',
    `${flow('call: again')}\n  again: [call: again]`,
    ['5 error endless-calls'],
  ],
  ['a call that can stop', flow('user', '{ if: n == 1, then: [call: main] }'), []],

  [
    'claims before any message',
    flow('bot: Sure?', claims('if', '"yes"')),
    ['5 warning early-claims'],
  ],
  [
    'the same, in a called agent',
    `${flow('call: a', 'user')}\n${agent('a', claims('if', '"yes"'))}`,
    ['6 warning early-claims'],
  ],
  [
    'claims after a call that waits',
    `${flow('call: a', claims('if', '"yes"'))}\n${agent('a', 'user')}`,
    [],
  ],
  [
    'claims at the start of a member',
    `${agent('a', claims('if', '"yes"'))}\nall: { type: ensemble agent, contains: [a] }`,
    [],
  ],

  [
    'one example on two branches',
    flow('user', claims('if', '"Yes", "ok"'), claims('else if', '"no", "OK!"')),
    ['6 warning repeated-example'],
  ],
  [
    'one example in two separate tests',
    flow('user', claims('if', '"ok"'), claims('if', '"ok"')),
    [],
  ],
])('%s', async (_, yaml, expected) => {
  expect(await findings(yaml)).toEqual(expected);
});

test.each([
  [
    'a loop that its subflow leaves is no error',
    `${flow('user', 'label: top', 'call: look', 'next: top', 'label: done', 'bot: a')}
  look: [{ if: n == 1, then: [next: done] }]`,
    ['7 warning endless-loop'],
  ],
  [
    'a loop whose counter is kept by a subflow has a bound',
    `${flow('set: { n: 0 }', 'label: top', 'call: count', '{ if: n < 3, then: [next: top] }')}
  count: [set: { n: "\${n + 1}" }]`,
    [],
  ],
  [
    'a circle of calls that waits in another agent is no error',
    [flow('call: menu'), agent('menu', 'call: ask, call: menu'), agent('ask', 'user')].join('\n'),
    ['5 warning endless-calls'],
  ],
  [
    'a circle of calls that a subflow leaves has an end',
    `${flow('call: menu', 'label: bye', 'bot: a')}
  menu: [call: ask, call: menu]
  ask: [user, { if: n == 1, then: [next: bye] }]`,
    [],
  ],
])('%s', async (_, yaml, expected) => {
  expect(await findings(yaml)).toEqual(expected);
});

test('a loop that runs until its tool fails is no error', async () => {
  const tools = { 'tools.ts': 'export function page() {}' };
  expect(await findings(flow('label: top', 'call: page', 'next: top'), tools)).toEqual([
    '6 warning endless-loop',
  ]);
});

test.each([
  ['call: inner', 'return: error', 'warning'],
  ['call: inner', 'call: page', 'warning'],
  ['call: inner', 'call: deepest', 'warning'],
  ['call: inner', 'bot: a', 'error'],
  ['{ for: n, in: "${n}", do: [call: inner] }', 'bot: a', 'warning'],
  ['{ for: n, in: [1, 2], do: [call: inner] }', 'bot: a', 'error'],
])('a loop of %s, where that agent runs %s, gets: %s', async (step, inner, severity) => {
  const yaml = [
    flow('label: top', step, 'next: top'),
    agent('inner', inner),
    agent('deepest', 'return: error'),
  ];
  const found = await findings(yaml.join('\n'), { 'tools.ts': 'export function page() {}' });
  expect(found).toContain(`6 ${severity} endless-loop`);
});

test('a loop whose subflow fails is no error', async () => {
  const yaml = `${flow('label: top', 'call: stop', 'next: top')}\n  stop: [return: error]`;
  expect(await findings(yaml)).toEqual(['6 warning endless-loop']);
});

test('a circle of calls is spelt out', async () => {
  const yaml = [flow('call: a'), agent('a', 'call: b'), agent('b', 'call: a')].join('\n');
  expect(await diagnosticsOf(yaml)).toMatchObject([
    { message: 'these calls never come back: "a" → "b" → "a"' },
  ]);
});
