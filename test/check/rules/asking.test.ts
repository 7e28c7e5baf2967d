import { expect, test } from 'vitest';
import { troupe } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { diagnosticsOf } from '../findings.ts';

const flow = (step: string) => `
  main:
    args: [count: integer, day: date, at: date-time, size, stay: duration, fee: { currency: EUR }]
    steps:
      - ask: count
      - ask: day
      - ask: at
      - ask: size
      - ask: stay
      - ask: fee
      - ${step}`;

test.each([
  ['bot: ${money(count)}', 'bad-expression', 'takes an amount and a currency'],
  ['bot: ${date(day, "long")}', 'bad-expression', 'takes one value'],
  ['bot: "{{money count}}"', 'bad-expression', 'takes an amount and a currency'],
  ['bot: "{{date day day}}"', 'bad-template', 'is not used like this'],
  ['bot: ${money(fee, "USD")}', 'misfit-value', 'is in EUR'],
  [`bot: '{{money fee "USD"}}'`, 'misfit-value', 'is in EUR'],
  ['bot: ${duration(day)}', 'misfit-value', '"duration" takes a duration'],
  ['bot: ${round(count)}', 'bad-expression', '"round" is not a function'],
  ['{ if: stay > 8, then: [bot: Long.] }', 'constant-condition', '8 is not a duration'],
  [`{ if: 'stay > "8 hours"', then: [bot: Long.] }`, 'constant-condition', 'is not a duration'],
  ['{ ask: size, choices: [{ label: S, value: 1 }] }', 'faulty-choice', 'has no "title"'],
  ['{ ask: count, choices: [1, { title: One, value: "1" }] }', 'faulty-choice', 'never offered'],
  ['{ bot: Pick., buttons: size }', 'misspelt-arg', 'one button'],
  ['{ bot: Pick., buttons: [main.size, Other] }', 'misspelt-arg', 'one button'],
  ['bot: ${money(count, "$")}', 'wrong-value', 'is not the code of a currency'],
  [`bot: '{{#each size}}{{money price "USX"}}{{/each}}'`, 'wrong-value', 'is not the code'],
  ['bot: ${date(count)}', 'misfit-value', '"date" takes a date, and this is a whole number'],
  ['bot: "{{number day}}"', 'misfit-value', '"number" takes a number'],
  ['bot: ${time("noon")}', 'misfit-value', 'this is "noon"'],
  ['bot: ${list(count)}', 'misfit-value', '"list" takes a list'],
  ['bot: ${title(size)}', 'misfit-value', 'has no title'],
  ['bot: ${title(1)}', 'bad-expression', 'takes one arg'],
  ['{ ask: size, choices: [] }', 'misfit-value', 'there are no choices'],
  ['{ ask: count, choices: [1, few] }', 'misfit-value', 'choice 2 does not fit'],
  ['{ ask: size, choices: count }', 'misfit-value', 'takes a list'],
  ['{ ask: size, choices: sizes }', 'unknown-arg', 'sizes'],
  ['{ ask: size, choices: { from: [{ a: 1 }], title: b } }', 'misfit-value', 'has no "b"'],
  ['{ ask: size, choices: { title: b } }', 'missing-key', 'has no "from"'],
  ['{ ask: size, choices: [S], buttons: [L] }', 'misplaced-key', 'takes no others'],
])('%s', async (step, code, words) => {
  expect(await diagnosticsOf(flow(step))).toMatchObject([
    { code, message: expect.stringContaining(words) },
  ]);
});

test.each([
  ['bot: ${money(count, CHF)}', 'put it in quotes: "CHF"'],
  ['bot: "{{money count CHF}}"', 'put it in quotes: "CHF"'],
  ['{ ask: size, choices: { from: [S] }, value: id }', 'indent it under "choices"'],
  ['{ call: main, confirm: Go?, show_args: false }', 'confirm: { text: ..., show_args: ... }'],
])('the remedy for %s', async (step, words) => {
  const remedies = (await diagnosticsOf(flow(step))).map(({ remedy }) => remedy);
  expect(remedies).toContainEqual(expect.stringContaining(words));
});

test('an unknown type is told all the types', async () => {
  const [problem] = await diagnosticsOf('main: { args: [v: mobile], steps: [ask: v] }');
  expect(problem?.remedy).toContain('email, phone, money');
});

test.each([
  'bot: ${money(fee)} ${money(fee, "eur")} ${duration(stay)}',
  `{ if: 'stay > "PT8H" and stay < "P2D"', then: [bot: Long.] }`,
  '{ bot: Which?, buttons: [size, day, example.com] }',
])('%s is right', async (step) => {
  expect(await diagnosticsOf(flow(step))).toEqual([]);
});

test('a date-time has a date and a time', async () => {
  expect(await diagnosticsOf(flow('bot: ${date(at)} ${time(at)} ${number(count)}'))).toEqual([]);
});

test('choices from a tool are drawn, covered by generated tests, and simulated', async () => {
  const cwd = folderWith({
    'tools.js': 'export function orders() { return []; }',
    'agents.yml': `
main:
  args: [order]
  steps:
    - call: orders
    - ask: order
      choices: { from: orders.result, title: summary, value: id }
    - if: order == "W2"
      then: [bot: That one has shipped.]
      else: [bot: "Cancelled \${title(order)} on \${date(orders.result[0].day)}."]`,
  });
  const run = async (...args: string[]): Promise<string> => {
    const { status, stdout, stderr } = await troupe(args, { cwd });
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  };
  expect(await run('graph', '.', '--agent', 'main')).toContain('(from orders.result)');
  await run('test', '--generate');
  expect(await run('test', '--coverage')).toMatch(/5\/5 +2\/2/);
  await run('simulate', '.');
});
