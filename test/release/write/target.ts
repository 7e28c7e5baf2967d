import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export interface Target {
  /** A checkout of the release, installed and built. */
  build: string;
  /** Where its fixtures go. */
  folder: string;
  /** An empty folder, which is deleted at the end. */
  scratch: string;
}

export function writeJson(path: string, value: unknown) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${JSON.stringify(value, null, 1)}\n`);
}
