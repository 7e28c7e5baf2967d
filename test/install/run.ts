// Installs the working tree in each way that a user can, and uses it. Needs the npm registry.
// Usage: npm run test:install [-- pack-project pack-global git-project git-global]
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { replaceLibraries } from './replace.ts';
import { env, run } from './shell.ts';
import { sizeTable } from './size.ts';
import { useCommand, useLibrary } from './use.ts';

const scratch = mkdtempSync(join(tmpdir(), 'troupe-install-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
env.TROUPE_HOME = join(scratch, 'home');
env.npm_config_prefer_offline = 'true';

const repository = await commitWorkingTree();
const gitUrl = `git+${pathToFileURL(repository)}`;
let tarball: Promise<string> | undefined;

const ways: Record<string, (folder: string) => Promise<void>> = {
  'pack-project': async (folder) => intoProject(folder, await (tarball ??= pack())),
  'pack-global': async (folder) => globally(folder, await (tarball ??= pack())),
  'git-project': (folder) => intoProject(folder, gitUrl),
  'git-global': (folder) => globally(folder, gitUrl),
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ways)) {
  try {
    const way = ways[name];
    if (!way) throw new Error(`Name any of ${Object.keys(ways).join(', ')}.`);
    mkdirSync(join(scratch, name));
    await way(join(scratch, name));
    console.log(`${name}: works`);
  } catch (error) {
    console.error(`${name}: FAILED\n${error}`);
    process.exitCode = 1;
  }
}

/** A repository of its own, which has no build and no dependencies to lean on. */
async function commitWorkingTree(): Promise<string> {
  const copy = join(scratch, 'repository');
  const files = await run('.', 'git', 'ls-files', '-z', '-co', '--exclude-standard');
  for (const file of files.split('\0').filter(existsSync)) cpSync(file, join(copy, file));
  await run(copy, 'git', 'init');
  await run(copy, 'git', 'add', '.');
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  await run(copy, 'git', ...author, 'commit', '--no-gpg-sign', '--message', 'Working tree');
  return copy;
}

async function pack(): Promise<string> {
  const printed = await run(repository, 'npm', 'pack');
  const file = join(repository, printed.split('\n').at(-1)!);
  await run('.', resolve('node_modules/.bin/publint'), file, '--strict');
  await run('.', resolve('node_modules/.bin/attw'), file, '--profile', 'esm-only');
  return file;
}

async function intoProject(folder: string, source: string): Promise<void> {
  writeFileSync(join(folder, 'package.json'), '{}');
  await run(folder, 'npm', 'install', '--engine-strict', source);
  if (source !== gitUrl) console.log(`\n${sizeTable(folder)}\n`);
  await useCommand(folder, join(folder, 'node_modules/.bin/troupe'));
  await useLibrary(folder);
  await replaceLibraries(folder, join(folder, 'node_modules/.bin/troupe'));
}

async function globally(folder: string, source: string): Promise<void> {
  const prefix = `${folder}-prefix`;
  await run(folder, 'npm', 'install', '--global', '--prefix', prefix, source);
  await useCommand(folder, join(prefix, 'bin/troupe'));
}
