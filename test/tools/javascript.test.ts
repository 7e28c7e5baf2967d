import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/folder.ts';
import { botCalling, open, openBot } from './open.ts';

test('TypeScript imports its own files, however their names are written', async () => {
  const { call } = await openBot(['all'], {
    'tools.ts': `
      import { a, type A } from './a.js';
      import { b } from './b';
      import { c } from './c.mts';
      import d from './d.cjs';
      import e from './e.json';
      enum Letter { F = 'f' }
      export const all = async (): Promise<A[]> => [a, b, c, d, e, Letter.F];`,
    'a.ts': `export type A = string; export const a: A = await Promise.resolve('a');`,
    'b/index.ts': `export const b: string = 'b';`,
    'c.mts': `export const c: string = 'c';`,
    'd.cjs': `module.exports = require('./letter').d;`,
    'letter.ts': `export const d: string = 'd';`,
    'e.json': '"e"',
  });
  expect((await call('all')).value).toEqual([...'abcdef']);
});

test.for([
  ['an ES module', 'commonjs', 'export function add(a, b) { return a - -b; }'],
  ['CommonJS', 'module', 'function add(a, b) { return a - -b; }\nmodule.exports = { add };'],
  ['one object', 'module', 'export function add({ b, a }) { return a - -b; }'],
])('JavaScript works as %s, whatever package.json says', async ([, type, code]) => {
  const files = { 'tools.js': code!, 'package.json': JSON.stringify({ type }) };
  const { call } = await openBot(['add(b, a)'], files);
  expect((await call('add', { a: 1, b: 2 })).value).toBe(3);
});

test("packages come from the bot's folder, its parents and their workspaces", async () => {
  const root = folderWith({
    'node_modules/far/index.js': `module.exports = 'far';`,
    'packages/linked/package.json': '{}',
    'packages/linked/index.js': `module.exports = 'linked';`,
    'bot/node_modules/near/index.js': `module.exports = 'near';`,
    'bot/agents.yml': botCalling(['all']),
    'bot/tools.js': `
      import { createRequire } from 'node:module';
      import far from 'far';
      import linked from 'linked';
      export function all() { return [far, linked, createRequire(import.meta.url)('near')]; }`,
  });
  symlinkSync('../packages/linked', join(root, 'node_modules/linked'));
  const { call } = await open(join(root, 'bot'));
  expect((await call('all')).value).toEqual(['far', 'linked', 'near']);
});

test('an error names its line in the TypeScript', async () => {
  const { call } = await openBot(['fail'], {
    'tools.ts': `interface Unused {\n  a: string;\n}\nexport function fail(): void {\n  throw new RangeError('too far');\n}`,
  });
  expect((await call('fail')).error).toBe('RangeError: too far (tools.ts:5)');
});

test("a file that can't be imported gives the cause and the remedy", async () => {
  const files = { 'tools.ts': `import pad from 'not-installed';\nexport const run = () => pad;` };
  const { call } = await openBot(['run'], files);
  expect((await call('run')).error).toMatch(
    /^tools.ts could not be imported: .*npm install not-installed$/,
  );
});

test('all that a call prints is its own, in order', async () => {
  const { call } = await openBot(['talk(word)'], {
    'tools.js': `
      import { execSync } from 'node:child_process';
      export function talk(word) {
        console.log(word);
        console.error('é'.repeat(70000));
        execSync('printf child >&2', { stdio: 'inherit' });
      }`,
  });
  for (const word of ['one', 'two']) {
    expect((await call('talk', { word })).printed).toBe(`${word}\n${'é'.repeat(70000)}\nchild`);
  }
});

test('an error that nothing catches fails the call, not the next one', async () => {
  const { call } = await openBot(['stray', 'fine'], {
    'tools.js': `
      export function stray() { return new Promise(() => setTimeout(() => { throw new Error('late'); })); }
      export function fine() { return 'fine'; }`,
  });
  expect(await call('stray')).toMatchObject({
    error: expect.stringContaining('crashed'),
    printed: 'Error: late (tools.js:2)\n',
  });
  expect((await call('fine')).value).toBe('fine');
});

test("results become JSON, from a file and from the host's own functions alike", async () => {
  const odd = () => [new Date(0), new Set([1n]), new Map([[1, NaN]]), 2n ** 64n, undefined];
  const code = `export const in_file = ${String(odd)};`;
  const { call } = await openBot(
    ['in_file', 'in_host'],
    { 'tools.js': code },
    { tools: { in_host: odd } },
  );
  const json = ['1970-01-01T00:00:00.000Z', [1], { 1: null }, '18446744073709551616', null];
  expect((await call('in_file')).value).toEqual(json);
  expect((await call('in_host')).value).toEqual(json);
});

test("a host's function may throw, and is not waited for after an interruption", async () => {
  const interruption = new AbortController();
  let told: AbortSignal | undefined;
  const { call } = await openBot(
    ['fail', 'hang'],
    {},
    {
      tools: {
        fail: () => {
          throw new Error('no stock');
        },
        hang: (_, { signal }) => {
          told = signal;
          interruption.abort();
          return new Promise(() => {});
        },
      },
    },
  );
  expect((await call('fail')).error).toBe('no stock');
  await call('hang', {}, interruption.signal);
  expect(told?.aborted).toBe(true);
});

test('what a tool writes to /dev/stderr counts as printed', async () => {
  const { call } = await openBot(['complain'], {
    'tools.ts': `import { writeFileSync } from 'node:fs';
      export function complain() { writeFileSync('/dev/stderr', 'oops'); }`,
  });
  expect(await call('complain')).toMatchObject({ printed: 'oops', error: undefined });
});
