import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { troupeAndItsModules } from '../support/modules.ts';
import { BROKEN, GREETER } from './bots.ts';

test('--version is that of the package, and --help lists the commands', async () => {
  const cwd = folderWith();
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(await troupe(['--version'], { cwd })).toMatchObject({ status: 0, stdout: `${version}\n` });
  const help = await troupe(['--help'], { cwd });
  expect(help.status).toBe(0);
  expect(help.stdout).toMatch(/chat .*<bot>[^]*run .*<bot> \[message\]/);
});

test.each([
  [[], 'Usage:'],
  [['chta', '.'], 'Did you mean chat?'],
  [['chat'], "missing required argument 'bot'"],
  [['chat', '.', '--sandbox', 'off'], 'auto, required'],
  [['chat', '.', '--model', 'gpt-4o'], 'such as "openai/gpt-4o"'],
  [['run', '.', 'hi', '--model', 'opnai/x'], '"opnai" is not a provider'],
  [['run', '.', 'two', 'messages'], 'too many arguments'],
  [['run', '.', ' '], 'The message is empty'],
  [['run', '.', 'hi', '--arg', 'name'], 'name=value'],
  [['run', '.', 'hi', '--arg', 'nothing=1'], 'nothing'],
  [['run', '.', 'hi', '--agent', 'nobody'], 'nobody'],
  [['run', '.', 'hi', '--image', 'missing.png'], 'no such file'],
  [['run', '.', 'hi', '--image', 'agents.yml'], 'not a PNG'],
])('troupe %j is wrong usage', async (args, cause) => {
  const result = await troupe(args, { cwd: folderWith({ 'agents.yml': GREETER }) });
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test('a bot with an error gets a code frame, without colours in a pipe', async () => {
  const result = await troupe(['chat', '.'], { cwd: folderWith({ 'agents.yml': BROKEN }) });
  expect(result).toMatchObject({ status: 1, stdout: '' });
  expect(result.stderr).toMatch(/agents\.yml:5:\d+[^]*- next: nowhere[^]*\^\^\^/);
  expect(result.stderr).not.toContain('\x1b');
});

test('an offline turn in a pipe loads no SDK or React, and --help loads no part of the runtime', async () => {
  const cwd = folderWith({ 'agents.yml': GREETER });
  const help = await troupeAndItsModules(['--help'], { cwd });
  expect(help.modules).toContain('/commander/');
  expect(help.modules).not.toMatch(/src\/(index|engine|runtime)|node_modules\/(?!commander)/);
  for (const args of [
    ['chat', '.'],
    ['run', '.', 'hi'],
  ]) {
    const { modules } = await troupeAndItsModules(args, { cwd });
    expect(modules).toContain('src/engine/');
    expect(modules).not.toMatch(
      /node_modules\/(react|ink|marked|openai|@anthropic-ai|unbash|iconv-lite|handlebars|pg|libsql)\//,
    );
  }
});
