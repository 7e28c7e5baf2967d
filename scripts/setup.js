// Lets `npm start` and `npm test` work on a fresh clone: installs if needed, then builds.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing dependencies…');
  execSync('npm install --include=dev --ignore-scripts --no-audit --no-fund', {
    stdio: ['ignore', process.stderr, process.stderr],
  });
}
await import('./build.js');
