// Lets `npm start` and the tests work on a fresh clone: installs if needed, then builds.
import { statSync } from 'node:fs';
import { install } from './install.js';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) install();
if (!process.argv.includes('--no-build')) await import('./build.js');
