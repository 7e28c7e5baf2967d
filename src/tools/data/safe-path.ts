import { closeSync, constants, lstatSync, mkdirSync, openSync, unlinkSync } from 'node:fs';
import { join, sep } from 'node:path';

const FOLDER = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW;

/**
 * Makes the folders on the way to `name` under `root`, and hands `use` a path to it that passes
 * through no link. Tools write here, and a link of theirs must not steer our writes elsewhere.
 * On Linux each folder is held open, so this holds even against a tool that is running.
 */
export function withSafePath<T>(root: string, name: string, use: (path: string) => T): T {
  const [first = '', ...rest] = name.split(sep);
  const fd = openSync(root, FOLDER);
  try {
    const path = join(process.platform === 'linux' ? `/proc/self/fd/${fd}` : root, first);
    if (rest.length === 0) return use(path);
    ensureFolder(path);
    return withSafePath(path, rest.join(sep), use);
  } finally {
    closeSync(fd);
  }
}

export function ensureFolder(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(path);
  mkdirSync(path, { recursive: true });
}
