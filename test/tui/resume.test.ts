import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi, type TestContext } from 'vitest';
import { BANK } from '../cli/bots.ts';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { openChat } from './terminal.ts';

/** Gives the way to open the same kept conversation, each time in a new terminal. */
function kept(context: TestContext, files: Record<string, string>, data = folderWith()) {
  const store = join(folderWith(), 'conversations.db');
  const args = ['--conversation', 'x', '--store', store, '--data', data];
  return () => openChat(context, { ...files, 'config.yml': 'bot_name: bank\n' }, { args });
}

test('a confirmation that was left open is asked again, and runs its tool', async (context) => {
  const open = kept(context, BANK);
  const first = await open();
  first.say('tea');
  await first.sees('[ Yes ]');
  first.press('C-d');
  await first.sees('exit 0');

  const chat = await open();
  await chat.sees(/Resumed[^]*Ready\.\n\n❯ tea\n\n● main\n {2}┃ Pay for tea\?\n\n {2}\[ Yes \]/);
  chat.say('yes');
  await chat.sees(/✓ pay[^]*It is paid\./);
  await chat.idle();
  chat.say('/undo');
  await chat.sees('"x" is a kept conversation');
  chat.say('/save');
  await chat.sees('A test plays a conversation from its start');
  expect(readdirSync(chat.folder)).not.toContain('chat.test.yml');
});

test('a reloaded bot goes on in the same stored conversation', async (context) => {
  const echo = (words: string) =>
    `main: { steps: [label: top, user, bot: '${words} \${_user_input}.', next: top] }`;
  const open = kept(context, { 'agents.yml': echo('You said') });
  const first = await open();
  first.say('one');
  await first.sees('You said one.');
  writeFileSync(join(first.folder, 'agents.yml'), echo('I heard'));
  await first.sees('Reloaded');
  first.say('two');
  await first.sees('I heard two.');
  first.press('C-d');
  await first.sees('exit 0');

  await (await open()).sees(/Resumed[^]*You said one\.[^]*I heard two\./);
}, 60_000);

test('a turn that was killed is finished first, and its tool is not run again', async (context) => {
  needs(context, 'pgrep');
  const data = folderWith();
  const open = kept(
    context,
    {
      ...BANK,
      'tools.ts': `import { writeFileSync } from 'node:fs';
/** Pays. */
export function pay(note: string): Promise<string> {
  writeFileSync('paying', '');
  return new Promise((resolve) => setTimeout(resolve, 20_000, note));
}`,
    },
    data,
  );
  const first = await open();
  first.say('tea');
  await first.sees('[ Yes ]');
  first.say('yes');
  await first.sees('pay(note: "tea")');
  await vi.waitUntil(() => readdirSync(data).includes('paying'), { timeout: 30_000 });
  const shell = first.tmux('display', '-p', '#{pane_pid}').trim();
  process.kill(Number(execFileSync('pgrep', ['-P', shell], { encoding: 'utf8' })), 'SIGKILL');
  await first.sees('exit 137');

  const chat = await open();
  await chat.sees(/First, the answer to "yes"[^]*can't tell whether that went through/);
  expect(chat.text()).not.toContain('[ Yes ]');
}, 60_000);
