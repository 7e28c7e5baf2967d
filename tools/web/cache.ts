import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment, WebContext } from './context.ts';

const FOLDER = 'cache/v1';
const DEFAULT_SECONDS = 3600;
const MAX_BYTES = 64 * 1024 * 1024;

interface CacheEntry<T> {
  saved: number;
  value: T;
}

const parse: <T>(text: string) => CacheEntry<T> = JSON.parse;

/** The cached value for this key, or else a new one. Failures are not cached. */
export async function cached<T>(
  key: (string | number)[],
  { env, folder }: WebContext,
  load: () => Promise<T>,
): Promise<T> {
  const lifetime = lifetimeMs(env);
  if (lifetime === 0) return load();
  const cacheFolder = join(folder, FOLDER);
  const name = createHash('sha256').update(JSON.stringify(key)).digest('hex');
  const path = join(cacheFolder, `${name}.json`);
  const kept = await readFile(path, 'utf8')
    .then(parse<T>)
    .catch(() => undefined);
  if (kept && Math.abs(Date.now() - kept.saved) < lifetime) return kept.value;

  const value = await load();
  try {
    const draft = join(cacheFolder, randomUUID());
    await mkdir(cacheFolder, { recursive: true });
    await writeFile(draft, JSON.stringify({ saved: Date.now(), value }));
    await rename(draft, path);
    await prune(cacheFolder, lifetime);
  } catch {
    // A full disk, or another process pruning too, is no reason to lose the answer.
  }
  return value;
}

function lifetimeMs(env: Environment): number {
  const seconds = Number(env.TROUPE_WEB_CACHE_SECONDS?.trim() || DEFAULT_SECONDS);
  if (seconds >= 0) return seconds * 1000;
  throw new Error('TROUPE_WEB_CACHE_SECONDS must be a number of seconds, or 0 for no cache.');
}

async function prune(cacheFolder: string, lifetime: number): Promise<void> {
  const paths = (await readdir(cacheFolder)).map((name) => join(cacheFolder, name));
  const files = await Promise.all(paths.map(async (path) => ({ path, stats: await stat(path) })));
  let room = MAX_BYTES;
  for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    room -= stats.size;
    if (room < 0 || Date.now() - stats.mtimeMs > lifetime) await rm(path, { force: true });
  }
}
