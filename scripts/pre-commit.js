#!/usr/bin/env node
// The pre-commit hook: builds pre-commit's clone of this repository once, then runs the CLI.
// "language: node" won't do, since npm builds a global install from git without its dev dependencies.
import { execSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);
const built = new URL('dist/.built-for-hook', root);
if (!existsSync(built)) {
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run --silent build', {
    cwd: root,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  writeFileSync(built, '');
}
await import('../dist/cli/main.js');
