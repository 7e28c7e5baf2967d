import { closeSync, constants, lstatSync, mkdirSync, openSync, unlinkSync } from 'node:fs';
import { join, sep } from 'node:path';

const FOLDER = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW;

/**
 * Creates the parent folders of `name` under `root`, and calls `use` with a path to it that passes
 * through no symlink. Tools can write here, and their symlinks must not redirect our writes. On
 * Linux each folder is held open, so a running tool can't swap one.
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
