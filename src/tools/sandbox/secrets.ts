import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { resolve } from 'node:path';
import type { CompiledBot } from '../../program/bot.ts';
import type { Environment } from '../../program/settings.ts';
import { realPath } from '../paths.ts';
import { entriesOf, walk, type FolderEntry } from '../walk.ts';

/** A bot's folder, or the one that commands run in, may well be someone's home. */
const SECRET_NAME =
  /^(\.(env.*|ssh|aws|azure|gnupg|kube|docker|netrc|npmrc|pypirc|pgpass|git-credentials)|troupe\.key)$/i;
const CONFIG_NAMES = ['config.yml', 'config.yaml'];
const MAX_YAML_BYTES = 4 * 1024 * 1024;

/** These give access to a server or its store, so tools never get them, whatever `allow` says. */
export const SERVER_SECRETS = [
  'TROUPE_TOKEN',
  'TROUPE_ADMIN_TOKEN',
  'TROUPE_STORE',
  'TROUPE_SECRET_KEY',
  'TROUPE_JWT_SECRET',
  'TROUPE_JWT_PUBLIC_KEY',
  'TROUPE_WEBHOOK_SECRET',
];

const files = new Set<string>();

/** The real paths of the bot's own files that hold keys, or may, and of a server's store. */
export function secretsOfBot({ folder, files }: CompiledBot): string[] {
  const configs = CONFIG_NAMES.map((name) => join(folder, name));
  return [...configs, ...files.filter(holdsKey), ...hiddenFiles()].map(realPath);
}

export function isSecret({ path, dirent }: FolderEntry): boolean {
  return SECRET_NAME.test(dirent.name) || (CONFIG_NAMES.includes(dirent.name) && holdsKey(path));
}

/**
 * The real paths of the secrets under a folder. `history` is `.git`, which may hold old secrets.
 */
export function findSecrets(
  root: string,
  history: 'hidden' | 'shown',
): { paths: string[]; complete: boolean } {
  const isHistory = ({ dirent }: FolderEntry): boolean => dirent.name === '.git';
  const { entries, complete } = walk(root, (entry) => isHistory(entry) || isSecret(entry));
  const found = entries.filter((entry) =>
    isHistory(entry) ? history === 'hidden' : isSecret(entry),
  );
  return { paths: found.map(({ path }) => realPath(path)), complete };
}

/**
 * Changes when a secret appears in one of the roots or beside a known one, or is replaced. An
 * editor saves by renaming, and the new file is not covered by the mount that hid the old.
 */
export function fingerprint(roots: string[], hidden: string[]): string {
  const named = [...new Set([...roots, ...hidden.map(dirname)])]
    .flatMap(entriesOf)
    .filter(({ dirent }) => SECRET_NAME.test(dirent.name) || CONFIG_NAMES.includes(dirent.name))
    .map(({ path }) => path);
  return [...new Set([...named, ...hidden])].map((path) => `${path}:${identity(path)}`).join();
}

function identity(path: string): string {
  try {
    const { ino, birthtimeMs } = statSync(path);
    return `${ino}:${birthtimeMs}`;
  } catch {
    return '';
  }
}

function holdsKey(path: string): boolean {
  if (!/\.(ya?ml|json)$/i.test(basename(path))) return false;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return false;
    if (stats.size > MAX_YAML_BYTES) return true;
    // Without its zero bytes, UTF-16 reads as well as UTF-8 does.
    const text = readFileSync(path, 'latin1').replaceAll('\0', '');
    return /\b(api_key|headers)["']?\s*:/.test(text);
  } catch {
    return false;
  }
}

export function withoutServerSecrets(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !SERVER_SECRETS.includes(name)));
}

/** Hides a SQLite file, with its logs, from every tool that this process starts from now on. */
export function hideDatabaseFromTools(path: string): void {
  const real = realPath(resolve(path));
  for (const suffix of ['', '-wal', '-shm', '-journal']) files.add(real + suffix);
}

function hiddenFiles(): string[] {
  return [...files];
}
