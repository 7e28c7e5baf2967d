import { existsSync, lstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { listed } from '../../diagnostics/report.ts';
import { UsageError } from '../../index.ts';
import { isJsonObject, parseJson, type Json } from '../../json/json.ts';
import { packagePath } from '../../system/package.ts';
import { printable } from '../../terminal/printable.ts';

export interface InitFlags {
  python?: boolean;
}

/** The folder of the Troupe that is running. */
const INSTALL = packagePath();

export function init(folder: string, { python }: InitFlags): void {
  const tools = python ? 'tools.py' : 'tools.ts';
  const dependency = gitSpec() ?? `file:${INSTALL}`;
  const files = {
    'agents.yml': template('agents.yml').replace('tools.ts', tools),
    [tools]: template(tools),
    'bot.test.yml': template('bot.test.yml'),
    'package.json': manifest(basename(resolve(folder)), dependency),
    // npm leaves a .gitignore out of a package, so the template has another name.
    '.gitignore': template('gitignore'),
    '.github/workflows/bot.yml': template('workflow.yml'),
  };
  const names = Object.keys(files);
  refuseToOverwrite(folder, names);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { flag: 'wx' });
  }
  process.stdout.write(printable(summary(folder, names, dependency)));
}

function template(name: string): string {
  return readFileSync(join(INSTALL, 'templates', name), 'utf8');
}

function manifest(folderName: string, dependency: string): string {
  const name =
    folderName
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-') ?? 'bot';
  const fields = {
    // A package named troupe would be taken for the one that it depends on.
    name: name === 'troupe' ? 'bot' : name,
    private: true,
    type: 'module',
    scripts: { start: 'troupe chat .', check: 'troupe check .', test: 'troupe test .' },
    dependencies: { troupe: dependency },
  };
  return `${JSON.stringify(fields, null, 2)}\n`;
}

/** The git commit that npm installed this Troupe from, if it did. Never a registry's `troupe`. */
function gitSpec(): string | undefined {
  const lock = join(INSTALL, '..', '.package-lock.json');
  if (!existsSync(lock)) return undefined;
  const spec = ['packages', `node_modules/${basename(INSTALL)}`, 'resolved'].reduce<
    Json | undefined
  >((at, key) => (isJsonObject(at) ? at[key] : undefined), parseJson(readFileSync(lock, 'utf8')));
  if (typeof spec !== 'string' || !/^git[+:]/.test(spec)) return undefined;
  // A token in the address must not reach a file that will be committed.
  return spec.replace(/^(git\+https?:\/\/)[^/]*@/, '$1');
}

function refuseToOverwrite(folder: string, names: string[]): void {
  for (const path of [folder, join(folder, '.github'), join(folder, '.github', 'workflows')]) {
    if (existsSync(path) && !statSync(path).isDirectory()) {
      throw new UsageError(`${path} is a file, so nothing was written. Name a new folder.`);
    }
  }
  const taken = names.filter((name) => lstatSync(join(folder, name), { throwIfNoEntry: false }));
  if (taken.length === 0) return;
  throw new UsageError(
    `${resolve(folder)} already has ${listed(taken, 'and')}, so nothing was written. Name a new folder: troupe init my-bot`,
  );
}

function summary(folder: string, names: string[], dependency: string): string {
  const commands = [
    ...(resolve(folder) === process.cwd() ? [] : [`cd ${shellWord(folder)}`]),
    'npm install',
    'npm start        # chat with it; no key needed',
    'npm run check',
    'npm test',
  ];
  const indented = (lines: string[]): string => lines.map((line) => `  ${line}\n`).join('');
  const written = `Wrote a bot in ${resolve(folder)}:\n${indented(names)}\nNext:\n${indented(commands)}`;
  if (!dependency.startsWith('file:')) return written;
  return `${written}
package.json takes Troupe from ${INSTALL}, which CI won't have.
Before you push, replace it with Troupe's git address, and commit package-lock.json:
  npm install "troupe@git+https://HOST/OWNER/troupe.git#COMMIT"
Don't use a version number: Troupe is not on npm, where that name may be someone else's.
`;
}

function shellWord(path: string): string {
  const word = path.startsWith('-') ? `./${path}` : path;
  return /^[\p{L}\p{N}_./-]+$/u.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
