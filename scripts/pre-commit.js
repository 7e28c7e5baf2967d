#!/usr/bin/env node
// The pre-commit hook: builds pre-commit's clone of this repository once, then runs the CLI.
// As "language: node", it would be installed and built twice over.
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);
const built = new URL('dist/.built-for-hook', root);
if (!existsSync(built)) {
  execFileSync(process.execPath, ['scripts/setup.js'], { cwd: root, stdio: 'pipe' });
  writeFileSync(built, '');
}
await import('../dist/cli/main.js');
