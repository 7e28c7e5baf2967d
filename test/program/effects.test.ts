import { expect, test } from 'vitest';
import { compileBot } from '../../src/compiler/compile.ts';
import { effectsOf, successorsOf, variablesReadBy } from '../../src/program/effects.ts';
import { folderWith } from '../support/folder.ts';

async function programOf(yaml: string, agent: string) {
  const folder = folderWith({ 'tools.js': 'export function pay(sum) {}' });
  const { bot, diagnostics } = await compileBot({ yaml, folder });
  expect(diagnostics).toEqual([]);
  return bot!.agents.get(agent)!.program;
}

test('each instruction says what it reads, writes, calls, waits for and leads to', async () => {
  const yaml = `
main:
  args: [sum, sums, paid]
  steps:
    - user
    - ask: sum
      until: sum > 0
    - if: sum > 9
      then:
        - set: { paid: sum }
    - for: part
      in: sums
      into: paid
      do:
        - call: pay
          args: { sum: part }
`;
  const lines = (await programOf(yaml, 'main')).map((step, index) => {
    const { asks, writes, call, wait } = effectsOf(step);
    return [
      step.op,
      ...variablesReadBy(step).map((variable) => `reads ${variable}`),
      asks && `asks ${asks}`,
      ...writes.map(({ kind, variable }) => `writes ${variable} (${kind})`),
      call && `calls ${call.result}`,
      wait && (wait.always ? 'waits' : 'may wait'),
      `to [${successorsOf(step, index)}]`,
    ]
      .filter(Boolean)
      .join(', ');
  });
  expect(lines).toEqual([
    'wait, waits, to [1]',
    'ask, reads main.sum, asks main.sum, may wait, to [2]',
    'branch, reads main.sum, to [3,4]',
    'set, reads main.sum, writes main.paid (value), to [4]',
    'each, reads main.sums, writes main.part (item), writes main.paid (collected), to [5,7]',
    'callTool, reads main.part, calls tool:pay, to [6]',
    'nextItem, to [5,7]',
    'return, to []',
  ]);
});

test.each([
  ['type: llm agent, prompt: Help., steps: [label: start]', '//converse#1'],
  ['type: ensemble agent, contains: [other]', '//route#1'],
  ['type: kb agent, faq: [{ q: Open?, a: Yes. }]', '//answer#1'],
])('the work of { %s } keeps the ordinal that version 1 states know it by', async (agent, id) => {
  const yaml = `main: { ${agent} }\nother: { type: flow agent, steps: [user] }`;
  expect(await programOf(yaml, 'main')).toMatchObject([{ op: 'work', ordinal: id }]);
});
