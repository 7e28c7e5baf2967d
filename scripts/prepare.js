// npm runs this after `npm install` in a clone, and before it packs one. To install from git, it
// does both, in a temporary clone.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';

const { env, platform } = process;
const isPacking = isAbsolute(env.npm_package_resolved ?? '');

if (env._PACOTE_NO_PREPARE_ && !isPacking) unlinkTemporaryClone();
// A linked install is already built, and has no sources.
else if (existsSync('src')) await import('./setup.js');

/**
 * The `npm install` in the clone inherits --global. So it installs no dependency, and puts a link to
 * the clone, which is soon deleted, where Troupe is to be unpacked. Dependencies that were unpacked
 * there meanwhile would be lost. That is why package.json names one under `bundleDependencies`: npm
 * unpacks a package with such a list before any other. The one named holds only types, so no code
 * is out of the reach of `npm audit fix`.
 */
function unlinkTemporaryClone() {
  const prefix = env.npm_config_global_prefix ?? '';
  const place = join(prefix, platform === 'win32' ? '' : 'lib', 'node_modules', 'troupe');
  const isLink = existsSync(place) && lstatSync(place).isSymbolicLink();
  if (!isLink || realpathSync(place) !== realpathSync('.')) return;
  unlinkSync(place);
  mkdirSync(place);
}
