import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

export const MAX_ENTRIES = 20_000;

export interface FolderEntry {
  path: string;
  dirent: Dirent;
}

/**
 * Lists a folder breadth first, up to `MAX_ENTRIES`. It follows no symlinks, and enters neither
 * installed packages nor the folders that `isClosed` picks.
 */
export function walk(
  root: string,
  isClosed: (entry: FolderEntry) => boolean,
): { entries: FolderEntry[]; complete: boolean } {
  const entries: FolderEntry[] = [];
  const folders = [root];
  for (const folder of folders) {
    if (entries.length >= MAX_ENTRIES) return { entries, complete: false };
    for (const entry of entriesOf(folder)) {
      if (isInstalled(entry)) continue;
      entries.push(entry);
      if (entry.dirent.isDirectory() && !isClosed(entry)) folders.push(entry.path);
    }
  }
  return { entries, complete: true };
}

/** Empty for a file, and for a folder that can't be read. */
export function entriesOf(folder: string): FolderEntry[] {
  try {
    const dirents = readdirSync(folder, { withFileTypes: true });
    return dirents.map((dirent) => ({ path: join(folder, dirent.name), dirent }));
  } catch {
    return [];
  }
}

function isInstalled({ path, dirent }: FolderEntry): boolean {
  if (dirent.name === 'node_modules' || dirent.name === '__pycache__') return true;
  return !dirent.isFile() && existsSync(join(path, 'pyvenv.cfg'));
}
