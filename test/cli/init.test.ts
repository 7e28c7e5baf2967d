import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';

const dependencyIn = (folder: string) =>
  JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).dependencies.troupe;

test.for([
  { tools: 'tools.ts', flags: [], programs: [] },
  { tools: 'tools.py', flags: ['--python'], programs: ['python3'] },
])(
  'writes a correct bot with $tools, whose test passes',
  async ({ tools, flags, programs }, context) => {
    needs(context, ...programs);
    const cwd = folderWith();
    const { stdout } = await troupe(['init', 'my bot', ...flags], { cwd });
    expect(stdout).toContain("cd 'my bot'\n  npm install");
    expect(stdout).toContain("CI won't have");

    const folder = join(cwd, 'my bot');
    expect(readdirSync(folder).sort()).toEqual([
      '.github',
      '.gitignore',
      'agents.yml',
      'bot.test.yml',
      'package.json',
      tools,
    ]);
    expect(dependencyIn(folder)).toBe(`file:${resolve('.')}`);

    // What `npm install` makes of a `file:` path.
    mkdirSync(join(folder, 'node_modules'));
    symlinkSync(resolve('.'), join(folder, 'node_modules/troupe'));
    const [, schema] = /\$schema=(.*)/.exec(readFileSync(join(folder, 'agents.yml'), 'utf8'))!;
    expect(readFileSync(join(folder, schema!), 'utf8')).toContain('Troupe bot');
    expect((await loadBot(folder)).warnings).toEqual([]);
    expect((await troupe(['check', '--strict'], { cwd: folder })).status).toBe(0);
    const report = await troupe(['test', '--format', 'json'], { cwd: folder });
    expect(JSON.parse(report.stdout)).toMatchObject({ passed: 3, failed: 0 });
  },
);

test('writes nothing where one of its files exists', async () => {
  const cwd = folderWith({ '.gitignore': 'mine' });
  const { status, stderr } = await troupe(['init'], { cwd });
  expect(status).toBe(2);
  expect(stderr).toContain('already has .gitignore, so nothing was written');
  expect(readdirSync(cwd)).toEqual(['.gitignore']);
  expect((await troupe(['init', '.gitignore'], { cwd })).stderr).toContain('is a file');
  expect(readFileSync(join(cwd, '.gitignore'), 'utf8')).toBe('mine');
});

test('an install from git passes on its commit, without the token', () => {
  const resolved = 'git+https://me:secret@example.com/me/troupe.git#abc123';
  const lock = { packages: { 'node_modules/troupe': { resolved } } };
  const cwd = folderWith({ 'node_modules/.package-lock.json': JSON.stringify(lock) });
  const install = join(cwd, 'node_modules/troupe');
  const { files } = JSON.parse(readFileSync('package.json', 'utf8'));
  for (const name of [...files.filter((each: string) => !each.startsWith('!')), 'package.json'])
    cpSync(name, join(install, name), { recursive: true });
  symlinkSync(resolve('node_modules'), join(install, 'node_modules'));

  execFileSync(process.execPath, [join(install, 'dist/cli/main.js'), 'init', 'bot'], { cwd });
  expect(dependencyIn(join(cwd, 'bot'))).toBe('git+https://example.com/me/troupe.git#abc123');
});
