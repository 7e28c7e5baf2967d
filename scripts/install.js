import { execSync } from 'node:child_process';

/** `npm install` in this clone. It changes no tracked file, and runs no package's own script. */
export function install(args = '') {
  console.error('Installing dependencies…');
  // A script inherits the flags of the npm that runs it, such as --global or `pack --dry-run`.
  const here = '--global=false --location=project --prefix=. --dry-run=false';
  const flags = '--include=dev --ignore-scripts --no-save --prefer-offline --no-audit --no-fund';
  execSync(`npm install ${args} ${here} ${flags}`, {
    stdio: ['ignore', process.stderr, process.stderr],
  });
}
