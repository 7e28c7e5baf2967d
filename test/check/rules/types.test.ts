import { expect, test } from 'vitest';
import { diagnosticsOf } from '../findings.ts';

const TOOLS =
  'export function order(count: number, note?: string) {}\nexport function book(day: number) {}';

async function codesOf(steps: string) {
  const args =
    'size: [small, large], count: { type: int, minimum: 1, maximum: 9 }, day: date, note: text, cups: { default: 1 }';
  const found = await diagnosticsOf(`main: { args: { ${args} }, steps: [${steps}] }`, {
    'tools.ts': TOOLS,
  });
  return found.map(({ severity, code }) => `${severity} ${code}`);
}

const testing = (condition: string) => `ask: size, { if: '${condition}', then: [bot: Hi] }`;

test.each([
  ['set: { size: medium }', 'error misfit-value'],
  ['set: { count: 10 }', 'error misfit-value'],
  ['ask: day, set: { count: day }', 'warning misfit-value'],
  ['{ ask: size, buttons: [Small, Medium] }', 'warning misfit-value'],
  ['{ ask: count, buttons: [1, 10] }', 'warning misfit-value'],
  ['ask: day, call: book', 'warning wrong-argument-type'],
  ['call: order', 'warning unset-arg'],
  ['ask: count, { call: order, args: { cuont: 1 } }', 'error unknown-argument'],
  ['{ ask: size, until: count > 2 }', 'warning idle-until'],
  ['{ ask: count, until: count > 9 }', 'warning constant-condition'],
  ['ask: cups', 'warning skipped-ask'],
  ['label: again, ask: size, next: again', 'warning endless-loop'],
  [testing('size == "medium"'), 'warning constant-condition'],
  [testing('size != "Small"'), 'warning constant-condition'],
  [testing('count < 1'), 'warning constant-condition'],
  [testing('len(note) < 0'), 'warning constant-condition'],
  [testing('note != note'), 'warning constant-condition'],
])('%s gets a finding', async (steps, finding) => {
  expect(await codesOf(steps)).toEqual([finding]);
});

test.each([
  'set: { size: LARGE, count: "3", day: None }',
  'bot: "${cups} cups"',
  'set: { count: 2 }, call: order',
  '{ ask: count, until: count != 4, retry: "Not ${count}." }, call: order',
  '{ ask: size, buttons: [Small, Large (16 oz), Cancel] }, { ask: day, buttons: [Tomorrow] }',
  'label: again, ask: size, set: { size: None }, next: again',
  `${testing('cups == 1')}, set: { cups: 2 }`,
  testing('count >= 9 or count in [1, 2] or size == None or len(note) == 0'),
  testing('the user claims "thanks"'),
])('%s gets none', async (steps) => {
  expect(await codesOf(steps)).toEqual([]);
});
