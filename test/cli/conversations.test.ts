import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { eventsOf, troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';

const AGENTS = `main:
  args: [name]
  steps:
    - ask: name
      text: Who are you?
    - bot: Hello, \${name}. Tea?
    - user
    - bot: Enjoy, \${name}.
`;

function project() {
  const cwd = folderWith({ 'cafe/agents.yml': AGENTS });
  const run = (args: string[], input = '') =>
    troupe(args, { cwd, input, env: { TROUPE_HOME: join(cwd, 'home') } });
  const chat = async (id: string, input: string) =>
    (await run(['chat', 'cafe', '--conversation', id], input)).stdout;
  return { cwd, run, chat };
}

test('a named conversation goes on in the next process, and from its export', async () => {
  const { cwd, run, chat } = project();
  expect(await chat('one', 'Ann\n')).toBe('Who are you?\nHello, Ann. Tea?\n');
  const [exported] = eventsOf((await run(['conversations', 'export', 'cafe', 'one'])).stdout);
  expect(await chat('two', '')).toBe('Who are you?\n');
  expect(await chat('one', 'yes\n')).toBe('Enjoy, Ann.\n');

  expect(exported).toMatchObject({ version: 1, bot: 'cafe', id: 'one', waiting: 0 });
  const bot = await loadBot(join(cwd, 'cafe'));
  expect((await bot.conversation({ state: exported.state }).send('yes')).text).toBe('Enjoy, Ann.');
});

test('conversations are listed, set to expire and deleted, all or none', async () => {
  const { run, chat } = project();
  await chat('one', '');
  await chat('two', '');
  const listed = async () => eventsOf((await run(['conversations', 'list', '--json'])).stdout);

  await run(['conversations', 'expire', 'cafe', 'one', '--after', '2h']);
  const slip = await run(['conversations', 'delete', 'cafe', 'two', 'tree']);
  expect(slip).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no conversation "tree"'),
  });
  expect(await listed()).toMatchObject([
    { id: 'one', expiresAfter: 7200 },
    { id: 'two', expiresAfter: null },
  ]);

  await run(['conversations', 'delete', 'cafe', 'two']);
  expect(await listed()).toMatchObject([{ id: 'one' }]);
});

test('a store that is missing, or has no conversation to keep, is refused', async () => {
  const { run } = project();
  expect(await run(['conversations', 'list', '--store', 'typo.db'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('There is no store at typo.db'),
  });
  expect(await run(['chat', 'cafe', '--store', 'a.db'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Add --conversation'),
  });
});
