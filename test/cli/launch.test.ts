import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { PLAIN } from '../../scripts/build/quick-width.js';
import { folderWith } from '../support/folder.ts';

/** A copy of the built command that has never run. */
function install() {
  const root = folderWith();
  const folder = join(root, 'dist/cli');
  cpSync('package.json', join(root, 'package.json'));
  cpSync('dist/cli', folder, { recursive: true, filter: (path) => !path.endsWith('.cache') });
  const help = () =>
    execFileSync(process.execPath, [join(folder, 'main.js'), '--help'], { encoding: 'utf8' });
  return { folder, cache: join(folder, 'help.cache'), help };
}

test('a run leaves a code cache, which the next one keeps', () => {
  const { cache, help } = install();
  const first = help();
  const written = readFileSync(cache);
  expect(help()).toBe(first);
  expect(readFileSync(cache).equals(written)).toBe(true);
});

test.each([0, 100, 5000])('a cache that is cut to %i bytes is made again', (length) => {
  const { cache, help } = install();
  const first = help();
  writeFileSync(cache, readFileSync(cache).subarray(0, length));
  expect(help()).toBe(first);
  expect(readFileSync(cache).length).toBeGreaterThan(length);
});

test("a new build of the same length doesn't run the old one's code", () => {
  const { folder, help } = install();
  help();
  const bundle = join(folder, 'bundle.js');
  const rebuilt = readFileSync(bundle, 'utf8').replace(/\w/, 'x').replace('Usage:', 'USAGE:');
  writeFileSync(bundle, rebuilt.replaceAll('Usage:', 'USAGE:'));
  expect(help()).toContain('USAGE:');
});

test("a cache that can't be written is done without, and leaves nothing behind", () => {
  const { folder, cache, help } = install();
  mkdirSync(cache);
  const before = readdirSync(folder);
  expect(help()).toContain('Usage:');
  expect(readdirSync(folder)).toEqual(before);
});

test('the notices of the bundled libraries come with it', () => {
  const notices = readFileSync('dist/cli/LICENSES.txt', 'utf8');
  for (const name of ['yaml', 'ink', 'yoga-layout']) expect(notices).toContain(`# ${name}\n`);
});

test('text that the bundle measures without string-width is as wide as string-width says', () => {
  const all = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code));
  const plain = all.filter((sign) => PLAIN.test(sign));
  expect(plain.filter((sign) => stringWidth(sign) !== 1)).toEqual([]);
  expect(stringWidth(plain.join(''))).toBe(plain.length);
});
