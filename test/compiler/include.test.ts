import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { checkBot } from '../../src/check/check.ts';
import { fixBot } from '../../src/check/fixing/fix.ts';
import { findBots } from '../../src/cli/find-bots.ts';
import { folderWith } from '../support/folder.ts';
import { codesOf, compiled } from './support.ts';

const flow = (name: string, step = 'bot: Hi') =>
  `${name}:\n  type: flow agent\n  steps:\n    - ${step}\n`;

test('files are included once each, with paths of their own', async () => {
  const folder = folderWith({
    'bank.yml': 'include: ["*.yml", flows/*.yml]\nmain: { steps: [call: pay, call: faq] }',
    'config.yml': 'bot_name: bank',
    'faq.yml': 'include: bank.yml\nfaq: { type: kb agent, faq: [{ q: Open?, a: Always. }] }',
    'flows/pay.yml': `include: ../faq.yml\ntools: pay.ts\n${flow('pay', 'call: send')}`,
    'flows/pay.ts': 'export function send() {}',
  });
  const bot = await compiled(folder);
  expect(bot.files.map((file) => relative(folder, file))).toEqual([
    'bank.yml',
    'config.yml',
    'faq.yml',
    'flows/pay.yml',
    'flows/pay.ts',
  ]);
  for (const path of ['.', 'faq.yml', 'flows', 'flows/pay.yml']) {
    const { entries } = await findBots([join(folder, path)], { onlyBots: false });
    expect(entries, path).toEqual([join(folder, 'bank.yml')]);
  }
});

test.each([
  ['more.yml', flow('main'), 'duplicate-agent'],
  ['more.yml', 'model: echo', 'misplaced-key'],
  ['more.yml', '- a list', 'wrong-type'],
  ['mroe.yml', '', 'missing-file'],
  ['flows/*.yml', '', 'missing-file'],
  ['.', '', 'unreadable-file'],
])('including %s with %j is one error', async (path, more, code) => {
  const folder = folderWith({
    'agents.yml': `include: ${path}\n${flow('main')}`,
    'more.yml': more,
  });
  expect(await codesOf(folder)).toEqual([`error ${code}`]);
});

test('an included file is fixed and silenced as the entry is', async () => {
  const folder = folderWith({
    'agents.yml': `include: more.yml\n${flow('main', 'call: other')}`,
    'more.yml': `${flow('other', 'Bot: Hi')}    - return\n    - bot: Never. # troupe-ignore unreachable-step\n`,
  });
  await fixBot(folder);
  expect(readFileSync(join(folder, 'more.yml'), 'utf8')).toContain('- bot: Hi');
  expect((await checkBot(folder)).diagnostics).toEqual([]);
});
