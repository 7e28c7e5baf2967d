import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

export const MOST_ENTRIES = 20_000;

export interface Entry {
  path: string;
  dirent: Dirent;
}

/**
 * Lists what a folder holds, nearest first, up to `MOST_ENTRIES`. Follows no links, and enters
 * neither installed packages nor the folders that `isClosed` picks.
 */
export function walk(
  root: string,
  isClosed: (entry: Entry) => boolean,
): { entries: Entry[]; complete: boolean } {
  const entries: Entry[] = [];
  const folders = [root];
  for (const folder of folders) {
    if (entries.length >= MOST_ENTRIES) return { entries, complete: false };
    for (const entry of entriesOf(folder)) {
      if (isInstalled(entry)) continue;
      entries.push(entry);
      if (entry.dirent.isDirectory() && !isClosed(entry)) folders.push(entry.path);
    }
  }
  return { entries, complete: true };
}

/** Empty for a file, and for a folder that can't be read. */
export function entriesOf(folder: string): Entry[] {
  try {
    const dirents = readdirSync(folder, { withFileTypes: true });
    return dirents.map((dirent) => ({ path: join(folder, dirent.name), dirent }));
  } catch {
    return [];
  }
}

function isInstalled({ path, dirent }: Entry): boolean {
  if (dirent.name === 'node_modules' || dirent.name === '__pycache__') return true;
  return !dirent.isFile() && existsSync(join(path, 'pyvenv.cfg'));
}
