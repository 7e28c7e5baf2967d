import { createHash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Visit } from './reply.ts';

const VERSION = 1;

export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

/** An entry that is damaged, or of another version, is as good as none. */
export async function recall(folder: string, url: URL): Promise<Visit | undefined> {
  try {
    const entry: unknown = JSON.parse(await readFile(fileOf(folder, url), 'utf8'));
    return isIntact(entry) ? entry.visit : undefined;
  } catch {
    return undefined;
  }
}

export async function remember(folder: string, url: URL, visit: Visit): Promise<void> {
  await mkdir(folder, { recursive: true });
  const entry = { version: VERSION, url: url.href, digest: digestOf(visit), visit };
  await writeFileAtomic(fileOf(folder, url), JSON.stringify(entry), { fsync: false });
}

function fileOf(folder: string, url: URL): string {
  return join(folder, `${digestOf(url.href).slice(0, 32)}.json`);
}

function isIntact(entry: unknown): entry is { visit: Visit } {
  if (typeof entry !== 'object' || entry === null) return false;
  if (!('version' in entry && 'digest' in entry && 'visit' in entry)) return false;
  return entry.version === VERSION && entry.digest === digestOf(entry.visit);
}
