import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { ancestry, isInside, realPath } from '../paths.ts';
import { entriesOf } from '../walk.ts';
import { HOSTS, installationOf, type Interpreter, TROUPE_ROOT } from './interpreter.ts';

/** The Node that runs Troupe runs the tools too. */
export function findNode(botFolder: string): Interpreter {
  const folder = realPath(botFolder);
  const modules = moduleFolders(folder);
  const manifests = ancestry(folder).map((above) => join(above, 'package.json'));
  return {
    program: process.execPath,
    args: ['--no-warnings', join(HOSTS, 'node-host.js')],
    // For `createRequire(import.meta.url)`, which starts its search in the data folder.
    env: { NODE_PATH: modules.join(delimiter) },
    installation: [
      ...installationOf(process.execPath),
      ...[dirname(HOSTS), join(TROUPE_ROOT, 'package.json'), ...moduleFolders(HOSTS)],
    ],
    packages: [...modules, ...manifests, ...modules.flatMap(workspacesOf)],
  };
}

/** A link that only bears the name must not open some other folder to tools. */
function moduleFolders(folder: string): string[] {
  return ancestry(folder)
    .map((above) => join(above, 'node_modules'))
    .filter((path) => existsSync(path) && basename(realPath(path)) === 'node_modules');
}

/** The packages that are linked into `node_modules` from elsewhere in the same project. */
function workspacesOf(modules: string): string[] {
  const project = dirname(modules);
  return entriesOf(modules)
    .flatMap((entry) => (entry.dirent.name.startsWith('@') ? entriesOf(entry.path) : [entry]))
    .filter(({ dirent }) => dirent.isSymbolicLink())
    .map(({ path }) => realPath(path))
    .filter((path) => path !== project && isInside(project, path) && !isInside(modules, path))
    .filter((path) => existsSync(join(path, 'package.json')));
}
