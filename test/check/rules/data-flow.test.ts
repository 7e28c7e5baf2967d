import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadBot } from '../../../src/index.ts';
import { folderWith } from '../../support/folder.ts';
import { diagnosticsOf, findings } from '../findings.ts';

const TOOLS = {
  'tools.ts': `
    export function pay(amount: number, speed: 'slow' | 'fast' = 'slow', tags?: number[]) {}
    export function login() { return [{ arg: 'desk.customer', value: 'Ann' }]; }`,
};

const flow = (args: string[], ...steps: unknown[]) => ({ type: 'flow agent', args, steps });
const when = (condition: string) => ({ if: condition, then: [{ bot: 'Yes' }] });
const desk = (contains: unknown[], args: string[] = []) => ({
  type: 'ensemble agent',
  args,
  contains,
});
const member = (args: string[], ...steps: unknown[]) => ({
  ...flow(args, ...steps),
  description: 'Orders a drink.',
});
const found = (agents: object) => diagnosticsOf(stringify(agents), TOOLS);
const codes = async (agents: object) => (await found(agents)).map(({ code }) => code);

describe('an arg that nothing can have set', () => {
  test('is found where it is read, once', async () => {
    const bot = `
      main:
        type: flow agent
        args: [total]
        steps:
          - bot: That makes \${total}.
          - bot: Yes, \${total}.
          - set: {total: 5}`;
    expect(await findings(bot)).toEqual([expect.stringMatching(/^[56] warning unset-arg$/)]);
  });

  test("a flow's arg needs a message first", async () => {
    const greet = { bot: 'Hi ${name}' };
    expect(await codes({ main: flow(['name'], greet, 'user') })).toEqual(['unset-arg']);
    expect(await codes({ main: flow(['name'], 'user', greet) })).toEqual([]);
    expect(await codes({ desk: desk(['a']), a: member(['name'], greet) })).toEqual([]);
  });

  test('a test for a value is fine if something sets it, and only then', async () => {
    const steps = [when('seen == None'), when('not seen'), { set: { seen: true } }];
    expect(await codes({ main: flow(['seen'], ...steps) })).toEqual([]);
    const a = member([], when('desk.vip == None'));
    expect(await codes({ desk: desk(['a'], ['vip']), a })).toEqual(['unset-arg']);
  });

  test("an llm agent's arg is there after its call, even in a member that runs again", async () => {
    const order = { type: 'llm agent', prompt: 'Take the order.', args: ['items'] };
    const steps = [{ call: 'order' }, { bot: '${order.items}' }];
    expect(await codes({ desk: desk(['a']), a: member([], ...steps), order })).toEqual([]);
    steps.reverse();
    expect(await codes({ desk: desk(['a']), a: member([], ...steps), order })).toEqual([
      'unset-arg',
    ]);
  });

  test('a subflow, a caller and a tool can each set it', async () => {
    const main = { ...flow(['n'], { call: 'count' }, { bot: '${n}' }), count: [{ set: { n: 1 } }] };
    expect(await codes({ main })).toEqual([]);
    const call = { call: 'show', args: { n: 1 } };
    expect(await codes({ main: flow([], call), show: flow(['n'], { bot: '${n}' }) })).toEqual([]);
    const a = member([], { call: 'login' }, { bot: '${desk.customer}' });
    expect(await codes({ desk: desk(['a'], ['customer']), a })).toEqual([]);
  });

  test('a copy sets it only if its source has a value', async () => {
    const a = member(['inner'], { bot: '${inner}' }, { set: { inner: 1 } });
    const copying = desk([{ a: { args: { inner: 'outer' } } }], ['outer']);
    expect(await codes({ desk: copying, a })).toEqual(['unset-arg']);
    expect(await codes({ desk: { ...copying, steps: [{ set: { outer: 2 } }] }, a })).toEqual([]);
  });
});

test('a result is read after its call, and a confirm reads the arguments', async () => {
  const call = { call: 'pay', args: { amount: 5 }, confirm: 'Pay ${pay.amount}?' };
  expect(await codes({ main: flow([], call, when('pay.success')) })).toEqual([]);
  expect(await codes({ main: flow([], when('pay.success'), call) })).toEqual([
    'result-before-call',
  ]);
  expect(await codes({ main: flow([], { ...call, confirm: '${pay.amont}?' }) })).toEqual([
    'unknown-argument',
  ]);
});

test.each([
  [{}, 'missing-argument', 'add "amount"'],
  [{ amont: 5 }, 'unknown-argument', 'did you mean "amount"'],
  [{ amount: 'lots' }, 'wrong-argument-type', 'pass a number'],
  [{ amount: null }, 'wrong-argument-type', 'pass a number'],
  [{ amount: 5, speed: 'fsat' }, 'wrong-argument-type', 'did you mean "fast"'],
  [{ amount: 5, tags: [1, 'x'] }, 'wrong-argument-type', 'each item a number'],
])('a call with %j is refused', async (args, code, remedy) => {
  expect(await found({ main: flow([], { call: 'pay', args }) })).toMatchObject([
    { severity: 'error', code, remedy: expect.stringContaining(remedy) },
  ]);
});

test('what the engine converts is a right argument', async () => {
  const args = { amount: '5', speed: null, tags: ['1'] };
  expect(await codes({ main: flow([], { call: 'pay', args }) })).toEqual([]);
});

describe('conditions', () => {
  const start = [{ call: 'login' }, { set: { mode: 'fast' } }, 'user'];
  const judge = (...steps: unknown[]) =>
    codes({ main: flow(['x', 'mode', 'amount', 'email'], ...start, ...steps) });

  test.each([
    '"x" == 1',
    'x > None',
    'x > "high"',
    'x == 1 and x == 2',
    'x > 5 and amount and 3 > x',
    'mode == slow',
    'mode in ["slow", "Fast"]',
    'login.success == "yes"',
  ])('%s can never hold', async (condition) => {
    expect(await judge(when(condition))).toEqual(['constant-condition']);
  });

  test.each([
    'x > 3 and x < 4',
    'x == 1 and x == "1"',
    'x != 1 and x != 2',
    'x == 1 or x == 2',
    'x > "2024-01-01"',
    'mode == fast',
    'x == Email',
    'login.success == "true"',
  ])('%s can hold', async (condition) => {
    expect(await judge(when(condition))).toEqual([]);
  });

  test('an "else if" may repeat a condition only after "tries"', async () => {
    const again = { 'else if': 'x == 1', then: [{ bot: 'Again' }] };
    expect(await judge(when('x == 1'), again)).toEqual(['repeated-condition']);
    expect(await judge({ ...when('x == 1'), tries: 1 }, again)).toEqual([]);
    expect(await judge(when('x == 1'), when('x == 1'))).toEqual([]);
  });

  test('a click must be of a button on offer, if any are', async () => {
    const ask = [{ bot: 'Where?', buttons: ['Inside', 'Terrace'] }, 'user'];
    expect(await judge(...ask, when('the user clicks "Terace"'))).toEqual(['unknown-button']);
    expect(await judge(...ask, when('the user clicks "terrace"'))).toEqual([]);
    expect(await judge(when('the user clicks "Anything"'))).toEqual([]);
  });

  test('a bare word near the name of an arg is a slip', async () => {
    expect(await judge(when('amont > 5'))).toEqual(['misspelt-arg']);
    expect(await judge({ set: { mode: 'amuont' } })).toEqual(['misspelt-arg']);
  });
});

describe('a question for an arg that a set computes', () => {
  const [ask, tell] = [{ bot: 'What size?' }, { bot: 'One ${size}.' }];
  const set = { set: { size: 'medium' } };

  test('is found whether the default comes before or after', async () => {
    const after = { if: 'size == None', then: [set] };
    expect(await codes({ main: flow(['size'], set, ask, 'user', tell) })).toEqual([
      'unfillable-arg',
    ]);
    expect(await codes({ main: flow(['size'], ask, 'user', after, tell) })).toEqual([
      'unfillable-arg',
    ]);
  });

  test('is fine when the steps take the answer themselves', async () => {
    const large = { if: 'the user claims "large"', then: [{ set: { size: 'large' } }] };
    expect(await codes({ main: flow(['size'], set, ask, 'user', large, tell) })).toEqual([]);
  });

  test('has a remedy that loads cleanly', async () => {
    const main = flow(['size'], ask, 'user', { bot: 'One ${size or "medium"}.' });
    const bot = await loadBot(folderWith({ 'agents.yml': stringify({ main }) }));
    expect(bot.warnings).toEqual([]);
  });
});
