import { expect, test } from 'vitest';
import { coerce, validationError } from '../../src/json/validate.ts';
import { findings } from '../check/findings.ts';
import { compiled } from './support.ts';

const flowWith = (args: string) => `main:\n  args: ${args}\n  steps: [bot: Hi]`;

test.each([
  ['Int', { type: 'integer' }],
  ['date', { type: 'string', format: 'date' }],
  ['[small, large]', { type: 'string', enum: ['small', 'large'] }],
  ['[1, 2]', { type: 'integer', enum: [1, 2] }],
  ['[007, 1, more]', { type: 'string', enum: ['007', '1', 'more'] }],
  ['{ minimum: 1, default: "2" }', { type: 'number', minimum: 1, default: 2 }],
  ['{ type: bool, default: no }', { type: 'boolean', default: false }],
  ['{ enum: [S, M], default: m }', { type: 'string', enum: ['S', 'M'], default: 'M' }],
  ['{ type: list, items: email }', { type: 'array', items: { type: 'string', format: 'email' } }],
  ['', undefined],
])('the type %s', async (written, schema) => {
  for (const args of [`[other, { a: ${written} }]`, `{ other: text, a: ${written} }`]) {
    const bot = await compiled({ yaml: flowWith(args) });
    expect(bot.variables.get('main.a')?.schema).toEqual(schema);
  }
});

test.each([
  ['numbr', 'bad-type'],
  ['{ format: dat }', 'bad-type'],
  ['{ minimun: 1 }', 'unknown-key'],
  ['{ minimum: few }', 'wrong-type'],
  ['{ minimum: 5, maximum: 1 }', 'bad-type'],
  ['{ type: text, minimum: 5 }', 'bad-type'],
  ['{ type: int, default: many }', 'bad-type'],
  ['{ type: int, enum: [1, many] }', 'bad-type'],
  ['{ pattern: "(", default: x }', 'bad-pattern'],
  ['{ multipleOf: 0 }', 'wrong-value'],
  ['{ $ref: other }', 'unknown-key'],
  ['[]', 'wrong-value'],
])('the type %s is one error, on its line', async (written, code) => {
  expect(await findings(flowWith(`{ a: ${written} }`))).toEqual([`2 error ${code}`]);
});

const sharing = (outer: string, inner: string) =>
  `
main: { type: ensemble agent, contains: [order], args: { count: ${outer} } }
order: { type: flow agent, args: { count: ${inner} }, steps: [ask: count] }`.trim();

test('args that share a variable merge their types, unless they conflict', async () => {
  const bot = await compiled({ yaml: sharing('{ maximum: 9 }', '{ type: int, maximum: 5 }') });
  expect(bot.variables.get('main.count')?.schema).toEqual({ type: 'integer', maximum: 5 });
  for (const inner of ['text', '{ minimum: 10 }', '[10, 20]'])
    expect(await findings(sharing('{ maximum: 9 }', inner))).toEqual(['2 error conflicting-types']);
});

test.each([
  [{ format: 'date' }, ['2028-02-29'], ['2027-02-29', '3 May']],
  [{ format: 'time' }, ['09:30', '23:59:59'], ['24:00', '9:30']],
  [{ format: 'date-time' }, ['2030-05-03T14:30', '2030-05-03T14:30:00Z'], ['2030-02-31T10:00']],
  [{ format: 'email' }, ['ann@example.com'], ['ann']],
  [{ format: 'made-up' }, ['anything'], []],
  [{ pattern: '^\\d\\-\\d$' }, ['1-2'], ['12']],
  [{ multipleOf: 0.01 }, [19.99, 0.07, 123456789.29], [19.999]],
])('%j', (schema, good, bad) => {
  for (const value of good) expect(validationError(value, schema)).toBeUndefined();
  for (const value of bad) expect(validationError(value, schema)).toMatch(/^must/);
});

test('text becomes the choice that it spells, unless it spells two', () => {
  expect(coerce(' LARGE', { enum: ['small', 'large'] })).toBe('large');
  expect(coerce('Mb', { enum: ['MB', 'mb'] })).toBe('Mb');
});

test('ask compiles with its arg as the key of its id', async () => {
  const yaml = 'main: { args: [a], steps: [{ ask: a, until: a > 1, retry: More. }] }';
  const [ask] = (await compiled({ yaml })).agents.get('main')!.program;
  expect(ask).toMatchObject({
    id: expect.stringMatching(/^\/ask:a\?\w+@\w+#1$/),
    variable: 'main.a',
    name: 'a',
    tries: 3,
  });
  expect(await findings('main: { args: [a], steps: [ask: "Who is it?"] }')).toEqual([
    '1 error unknown-arg',
  ]);
});

test('a misspelt "args" with types in it is not taken for a subflow', async () => {
  expect(await findings('main: { arsg: [a: number], steps: [ask: a] }')).toEqual([
    '1 error unknown-key',
  ]);
});
