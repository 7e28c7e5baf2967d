import { expect, test } from 'vitest';
import { findings } from '../findings.ts';

const TOOLS = `
/** @tools */
export class Cart { items: number[] = []; add(n: number) { this.items.push(n); } }
/** @confirm Pay? */
export function pay() {}
export function echo(n: number) { return String(n); }
export function count(state = 0) { return { state: state + 1 }; }
`;
const LOST = ['1 warning concurrent-write'];
const fn = (name: string, uses: string) =>
  `${name}: { type: llm agent, prompt: Do., returns: integer, uses: [${uses}] }\n`;

test.each([
  ['a push that is read later', 'push: { all: n }', '', LOST],
  ['a value that only the item reads', 'set: { twice: "${2 * n}" }, bot: "${twice}"', '', []],
  ["a class's method", 'call: add', '', LOST],
  ["a class's method in a function agent", 'call: f', fn('f', 'add'), LOST],
  ['a script with state', 'call: s', 's: { type: script agent, run: count }', LOST],
  ['a script without', 'call: s', 's: { type: script agent, run: echo, args: [n] }', []],
  [
    'a confirmation two functions down',
    'call: f',
    fn('f', 'g') + fn('g', 'pay'),
    ['1 error concurrent-wait'],
  ],
])('in a concurrent loop, %s', async (_, steps, agents, expected) => {
  const loop = `{ for: n, in: [1, 2], concurrency: 2, do: [${steps}] }`;
  const args = '[n, twice, all: { type: array, default: [] }]';
  const yaml = `main: { args: ${args}, steps: [user, ${loop}, bot: "\${all}"] }\n${agents}`;
  expect(await findings(yaml, { 'tools.ts': TOOLS })).toEqual(expected);
});
