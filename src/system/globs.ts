import { createRequire } from 'node:module';
import type * as Globby from 'tinyglobby';

/** Most bots have no pattern, and need not wait for the library. */
export function globs(): typeof Globby {
  const load: (name: string) => typeof Globby = createRequire(import.meta.url);
  return load('tinyglobby');
}
