import { resolve } from 'node:path';
import { realPath } from '../paths.ts';

type Variables = Record<string, string | undefined>;

/** They open a server or its store, so no `allow` gives them to a tool. */
export const SERVER_SECRETS = ['TROUPE_TOKEN', 'TROUPE_ADMIN_TOKEN', 'TROUPE_STORE'];

const files = new Set<string>();

export function withoutServerSecrets(env: Variables): Variables {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !SERVER_SECRETS.includes(name)));
}

/** Hides a SQLite file, with its logs, from every tool that this process starts from now on. */
export function withholdDatabase(path: string): void {
  const real = realPath(resolve(path));
  for (const ending of ['', '-wal', '-shm', '-journal']) files.add(real + ending);
}

export function withheldFiles(): string[] {
  return [...files];
}
