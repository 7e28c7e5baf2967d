// Compiles src/ into dist/. Types are checked by `npm run typecheck`, not here.
import { execFileSync } from 'node:child_process';
import { cpSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
execFileSync(process.execPath, [tsc, '-p', 'tsconfig.build.json'], { stdio: 'inherit' });

cpSync('src', 'dist', {
  recursive: true,
  filter: (path) =>
    statSync(path).isDirectory() ? path !== join('src', 'web') : path.endsWith('.py'),
});

await Promise.all([
  import('./build/cli.js'),
  import('./build/vendor.js'),
  import('./build/web.js'),
]);
