// A program that embeds Troupe, bundled by esbuild, and run where there is no node_modules.
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, symlinkSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { docx, pdf } from '../knowledge/sources/samples.ts';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { startProvider } from '../support/provider.ts';
import { APIS, dedent } from '../support/talk.ts';

const PROGRAM = `
import { loadBot, openStore } from 'troupe';
async function main() {
  if (process.env.STORE) await (await openStore(process.env.STORE)).close();
  const bot = await loadBot('.', { sandbox: process.env.SANDBOX });
  const { text, events } = await bot.conversation().send(process.argv[2]);
  console.log([text, ...events.flatMap((event) => event.error ?? [])].join('\\n'));
  await bot.close();
}
main().catch((error) => console.log(error.format?.({ color: false }) ?? error.message));
`;
const BANNER = /--banner:js="(.*)"/.exec(readFileSync('docs/api.md', 'utf8'))![1]!;

const flow = (steps: string, top = '') =>
  `${top}\nmain:\n  type: flow agent\n  description: Test.\n  steps:\n${dedent(steps).replace(/^(?=.)/gm, '    ')}`;

describe.each(['esm', 'cjs'] as const)('as %s', (format) => {
  const folder = mkdtempSync(join(tmpdir(), 'troupe-bundle-'));
  const outfile = join(folder, format === 'esm' ? 'app.mjs' : 'app.cjs');
  afterAll(() => rmSync(folder, { recursive: true }));
  beforeAll(async () => {
    await build({
      stdin: { contents: PROGRAM, resolveDir: process.cwd() },
      // Not the tests' tsconfig.json, which leads `troupe` to the source.
      tsconfigRaw: {},
      bundle: true,
      platform: 'node',
      format,
      outfile,
      banner: { js: format === 'esm' ? BANNER : '' },
      logLevel: 'error',
    });
  });

  async function run(
    files: Record<string, string | Uint8Array>,
    message = 'Hi',
    more: object = {},
  ) {
    const env = { PATH: process.env.PATH, TROUPE_HOME: folderWith(), ...more };
    const options = { cwd: folderWith(files), env };
    const { stdout } = await promisify(execFile)(process.execPath, [outfile, message], options);
    return stdout.trim();
  }

  test('a bot is validated against the schemas', async () => {
    const bot = flow('- bot: Hello.').replace('description', 'descripton');
    expect(await run({ 'agents.yml': bot })).toMatch(/descripton[^]*"description"/);
  });

  test('the libraries that load late are there', async () => {
    const bot = flow(
      `
      - call: book`,
      'include: [parts/*.yml]',
    );
    const part = dedent(`
      book:
        type: flow agent
        description: Book.
        args: [day: date]
        steps:
          - ask: day
            text: When?
          - bot: "{{#if day}}Booked for {{day}}.{{/if}}"`);
    const files = { 'agents.yml': bot, 'parts/book.yml': part };
    expect(await run(files, 'on 3 March 2031')).toContain('Booked for 2031-03-03.');
  });

  test.each(APIS)('a ready-made agent runs on %s', async (api) => {
    const model = await startProvider();
    model.respond('In short.');
    const bot = flow(
      `
      - call: summarise
        args: { text: A long story. }`,
      'include: [troupe:summarise]',
    );
    await run({ 'agents.yml': bot }, 'Hi', model.env[api]);
    expect(JSON.stringify(model.requests)).toContain('A long story.');
  });

  test('tools in TypeScript and Python run in the sandbox', async (context) => {
    needs(context, 'python3', 'bwrap');
    const files = {
      'agents.yml': flow(
        `
        - call: shout
          args: { text: hello }
        - call: count
          args: { text: hello }
        - bot: \${shout.loud} has \${count.letters} letters.`,
        'tools: [shout.ts, count.py]',
      ),
      'shout.ts': `import { upper } from './lib/upper.js';\nexport function shout(text: string) { return { loud: upper(text) }; }`,
      'lib/upper.ts': 'export const upper = (text: string): string => text.toUpperCase();',
      'lib/unused.ts': 'this is not TypeScript',
      'count.py': 'def count(text: str):\n    return {"letters": len(text)}\n',
    };
    expect(await run(files, 'Hi', { SANDBOX: 'required' })).toBe('HELLO has 5 letters.');
  });

  test.each([
    ['parking.pdf', pdf(['Parking is free on Sundays.'])],
    ['parking.docx', docx('<w:p><w:r><w:t>Parking is free on Sundays.</w:t></w:r></w:p>')],
  ])('a kb agent reads %s', async (name, bytes) => {
    const bot = `questions:\n  type: kb agent\n  sources: [${name}]\n`;
    const answer = await run({ 'agents.yml': bot, [name]: bytes }, 'Is parking free on Sundays?');
    expect(answer).toContain('Parking is free on Sundays.');
  });

  test('SQLite says how to get its native code, and then works', async () => {
    const files = { 'agents.yml': flow('- bot: Hello.') };
    expect(await run(files, 'Hi', { STORE: 'store.db' })).toContain('npm install libsql');
    symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
    onTestFinished(() => unlinkSync(join(folder, 'node_modules')));
    expect(await run(files, 'Hi', { STORE: 'store.db' })).toBe('Hello.');
  });

  test('run_command runs', async () => {
    const bot = flow(
      `
      - call: run_command
        args: { command: echo bundled }
      - bot: \${run_command.result}`,
      'allow: { run: [echo] }',
    );
    expect(await run({ 'agents.yml': bot })).toContain('bundled');
  });

  test('a web tool says how to get it', async () => {
    const bot = flow(`
      - call: arxiv
        args: { query: bundlers }`);
    const env = { ARXIV_BASE_URL: 'http://127.0.0.1:9' };
    expect(await run({ 'agents.yml': bot }, 'Hi', env)).toContain('--external:troupe');
  });

  test("a home that can't be written names the remedy", async () => {
    const bot = flow('- bot: Hello.', 'include: [troupe:summarise]');
    const env = { TROUPE_HOME: join(outfile, 'home') };
    expect(await run({ 'agents.yml': bot }, 'Hi', env)).toContain('Set TROUPE_HOME');
  });
});
