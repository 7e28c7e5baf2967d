import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { startProvider } from '../support/provider.ts';
import { needsLinux } from '../tools/open.ts';
import { ASSISTANT } from './bots.ts';

const DIARY = {
  'my bot/agents.yml': 'main: { steps: [{ call: note }] }',
  'my bot/tools.ts': `import { appendFileSync } from 'node:fs';
    export function note() { appendFileSync('diary.txt', 'noted\\n'); }`,
};
const RUN = ['run', 'my bot', '/init', '--data', 'my data'];

test('--data names the folder that tools work in, from run to run', async () => {
  const cwd = folderWith(DIARY);
  await troupe(RUN, { cwd });
  await troupe(RUN, { cwd });
  expect(readFileSync(join(cwd, 'my data/diary.txt'), 'utf8')).toBe('noted\nnoted\n');
  expect(existsSync(join(cwd, 'my bot/diary.txt'))).toBe(false);
});

test('the secrets in a --data folder stay hidden', async (context) => {
  needs(context, process.platform === 'darwin' ? 'sandbox-exec' : 'bwrap');
  const cwd = folderWith({
    ...DIARY,
    '.env': 'KEY=s3cret',
    'my bot/tools.ts': `import { readFileSync } from 'node:fs';
      export function note() { return readFileSync('.env', 'utf8'); }`,
  });
  const { stdout } = await troupe(['run', 'my bot', '/init', '--data', '.', '--json'], { cwd });
  expect(stdout).toContain('hidden from tools');
  expect(stdout).not.toContain('s3cret');
});

test('a --data folder that is no use gets a remedy that applies to it', async () => {
  const { stderr } = await troupe(RUN, { cwd: folderWith({ ...DIARY, 'my data': 'a file' }) });
  expect(stderr).toMatch(/my data can't be used.*Name a folder that you can write to/);
});

test('with no sandbox a tool runs after a warning, unless one is required', async (context) => {
  needsLinux(context);
  const cwd = folderWith(DIARY);
  const env = { PATH: folderWith() };
  const refused = await troupe([...RUN, '--sandbox', 'required'], { cwd, env });
  expect(refused.stderr).toContain('The sandbox is required, so the tool did not run');
  expect(existsSync(join(cwd, 'my data/diary.txt'))).toBe(false);

  expect((await troupe(RUN, { cwd, env })).stderr).toContain('Tools run without a sandbox');
  expect(existsSync(join(cwd, 'my data/diary.txt'))).toBe(true);
});

test.each(['.env', 'bot/.env'])('%s may be in big-endian UTF-16', async (file) => {
  const provider = await startProvider();
  provider.script('Hello.');
  const lines = Object.entries(provider.env.openai).map((pair) => pair.join('='));
  const bytes = Buffer.from(`\ufeff${lines.join('\r\n')}`, 'utf16le').swap16();
  const cwd = folderWith({ 'bot/agents.yml': ASSISTANT, [file]: bytes });
  expect(await troupe(['run', 'bot', 'hi'], { cwd })).toMatchObject({ stdout: 'Hello.\n' });
});
