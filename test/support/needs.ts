import { spawnSync } from 'node:child_process';
import type { TestContext } from 'vitest';

/** Skips a test whose outside program is missing. In CI, that is a failure. */
export function needs(context: TestContext, ...programs: string[]) {
  for (const program of programs) {
    if (spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0) continue;
    if (process.env.CI) throw new Error(`${program} is not installed, and CI may not skip`);
    context.skip(`${program} is not installed`);
  }
}
