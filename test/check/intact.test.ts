import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fixBot } from '../../src/check/fixing/fix.ts';
import { folderWith } from '../support/folder.ts';
import { findings } from './findings.ts';

const TOOLS = { 'tools.ts': 'export function ping() {}' };
const agent = (name: string, steps: string) =>
  `${name}: { type: flow agent, args: [size], steps: [${steps}] }`;

test.each([
  [
    'an error hides nothing that is wrong within another agent',
    [
      agent('main', 'call: other, next: nowhere, bot: a'),
      agent('other', '{ call: ping, args: { x: 1 } }, return: success, bot: a'),
    ],
    ['1 error unknown-label', '2 error unknown-argument', '2 warning unreachable-step'],
  ],
  [
    'a broken agent may be what waits in a loop',
    [agent('main', 'label: top, call: ask, next: top'), agent('ask', 'usr')],
    [expect.stringMatching(/^2 error/)],
  ],
  [
    'a broken call may be what reaches an agent and sets its arg',
    [
      agent('main', '{ call: othr, args: { size: big } }'),
      agent('other', `{ if: 'size == "big"', then: [bot: a] }, set: { size: small }`),
    ],
    ['1 error unknown-callee'],
  ],
  [
    'an agent that repeats a broken step is not intact',
    [agent('main', '&ask usr, call: other'), agent('other', 'label: top, *ask , next: top')],
    [expect.stringMatching(/^1 error/)],
  ],
])('%s', async (_, agents, expected) => {
  expect(await findings(agents.join('\n'), TOOLS)).toEqual(expected);
});

test('a fix is kept when it uncovers an error, though another agent is still broken', async () => {
  const agents = [
    agent('main', 'call: other, next: nowhere'),
    agent('other', '{ call: ping, args: { x: 1 } }, bot: "${sizee}"'),
  ];
  const folder = folderWith({ 'agents.yml': agents.join('\n'), ...TOOLS });
  expect(await fixBot(join(folder, 'agents.yml'))).toMatchObject([
    { code: 'unknown-arg', isApplied: true },
  ]);
});
