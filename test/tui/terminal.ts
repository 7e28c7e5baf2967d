import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi, type TestContext } from 'vitest';
import { CLI } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';

// A resumed chat has no opening turn, and so no line with its time.
const READY = /(?:\d m?s\b|Resumed\.)[^]*─\n❯/;

/** `troupe chat` on these files, in a tmux server of the test's own. */
export async function openChat(
  context: TestContext,
  files: Record<string, string>,
  {
    env = {},
    args = [],
    ready = READY,
  }: { env?: Record<string, string>; args?: string[]; ready?: RegExp } = {},
) {
  needs(context, 'tmux');
  const folder = folderWith(files);
  const scratch = folderWith({ bytes: '' });
  const server = ['-L', 'troupe', '-f', '/dev/null', '-u'];
  const options = {
    encoding: 'utf8',
    env: { ...process.env, NO_COLOR: '', ...env, TMUX_TMPDIR: scratch },
  } as const;
  const tmux = (...words: string[]) => execFileSync('tmux', [...server, ...words], options);
  onTestFinished(() => void spawnSync('tmux', [...server, 'kill-server'], options));

  const script = 'echo before the chat; read go; "$@"; echo "exit $?"; stty -a; read done';
  const command = ['sh', '-c', script, 'sh', process.execPath, CLI, 'chat', '.', ...args];
  tmux('new-session', '-d', '-x', '80', '-y', '24', '-c', folder, ...command);
  tmux('pipe-pane', `cat > ${join(scratch, 'bytes')}`);
  tmux('send-keys', 'Enter');

  const text = () => tmux('capture-pane', '-p', '-S', '-').trimEnd();
  const until = (check: () => void) => vi.waitFor(check, { timeout: 20_000, interval: 40 });
  const chat = {
    folder,
    tmux,
    until,
    /** The screen, and the scrollback above it. */
    text,
    /** All that the chat has written to the terminal. */
    bytes: () => readFileSync(join(scratch, 'bytes'), 'utf8'),
    /** What stands between the editor's two rules. */
    draft: () => /─\n❯ ?([^─]*)\n─+\n[^─]*$/.exec(text())?.[1],
    sees: (wanted: string | RegExp) => until(() => expect(text()).toMatch(wanted)),
    idle: () => until(() => expect(text()).not.toContain('Esc interrupts')),
    press: (...keys: string[]) => void tmux('send-keys', ...keys),
    type: (typed: string) => void tmux('send-keys', '-l', '--', typed),
    say: (message: string) => chat.type(`${message}\r`),
    paste(pasted: string) {
      tmux('set-buffer', '--', pasted);
      tmux('paste-buffer', '-p');
    },
  };
  await chat.sees(ready);
  await chat.idle();
  return chat;
}
