import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startTroupe, troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { troupeAndItsModules } from '../support/modules.ts';
import { BROKEN, GREETER } from './bots.ts';

const WARNED = GREETER.replace('next:', 'call:');
const env = { GITHUB_WORKSPACE: undefined };
const check = (files: Record<string, string>, ...args: string[]) =>
  troupe(['check', ...args], { cwd: folderWith(files), env });

describe('the exit status', () => {
  test('a correct bot gets one line', async () => {
    expect(await check({ 'agents.yml': GREETER })).toEqual({
      status: 0,
      stdout: 'Checked 1 bot: no problems.\n',
      stderr: '',
    });
  });

  test('an error fails, with its place and line', async () => {
    const { status, stdout } = await check({ 'agents.yml': BROKEN });
    expect(status).toBe(1);
    expect(stdout).toContain('--> agents.yml:5:13\n  |\n5 |     - next: nowhere\n');
    expect(stdout).toMatch(/\n\nChecked 1 bot: 1 error, 0 warnings\.\n$/);
  });

  test('a warning fails only under --strict', async () => {
    expect((await check({ 'agents.yml': WARNED })).status).toBe(0);
    expect((await check({ 'agents.yml': WARNED }, '--strict')).status).toBe(1);
  });

  test('an unknown format is wrong usage', async () => {
    expect((await check({}, '--format', 'xml')).status).toBe(2);
  });

  test('a failure stands when nobody reads the output', async () => {
    const { child, ended } = startTroupe(['check'], { cwd: folderWith({ 'agents.yml': BROKEN }) });
    child.stdout.destroy();
    expect((await ended).status).toBe(1);
  });
});

describe('finding bots', () => {
  const repository = {
    '.git/HEAD': '',
    'compose.yml': 'services: {}',
    'script.py': '',
    'node_modules/x/agents.yml': BROKEN,
    'bots/a/agents.yml': GREETER,
    'bots/a/config.yml': 'bot_name: a',
    'bots/a/tools.ts': '',
    'bots/a/prompts/deep/x.md': 'Hi',
    'bots/[b]/one.yml': GREETER,
    'bots/[b]/two.yaml': GREETER,
  };
  const [a, one, two] = ['bots/a/agents.yml', 'bots/[b]/one.yml', 'bots/[b]/two.yaml'];

  test.each([
    ['', [one, two, a], []],
    ['bots/[b]', [one, two], []],
    ['bots/*', [one, two, a], []],
    ['**/*.yml', [one, a], []],
    ['bots/a/config.yml bots/a/tools.ts bots/a/prompts/deep/x.md ./bots/a/', [a], []],
    ['--only-bots compose.yml script.py bots/a/tools.ts', [a], []],
    ['--only-bots compose.yml', [], []],
    ['compose.yml', ['compose.yml'], [expect.any(String)]],
    ['script.py', [], ['no-entry']],
    ['comp*.yml', [], ['no-entry']],
    ['bots/a nothing/*', [a], ['missing-file']],
  ])('troupe check %s', async (args, bots, codes) => {
    const paths = args.split(' ').filter(Boolean);
    const { stdout, status } = await check(repository, '--format', 'json', ...paths);
    const report = JSON.parse(stdout);
    expect(report.bots).toEqual(bots);
    expect(report.diagnostics.slice(0, 1).map(({ code }) => code)).toEqual(codes);
    expect(status).toBe(codes.length);
  });
});

describe('formats', () => {
  const files = { 'a, b: 5%/agents.yml': BROKEN.replace('nowhere', '"5%\\e[2J{0}"') };

  test('json gives each finding with its fix', async () => {
    const { stdout } = await check({ 'agents.yml': WARNED }, '--format', 'json');
    const span = { file: 'agents.yml', line: 9, column: 7, endLine: 9, endColumn: 11 };
    expect(JSON.parse(stdout)).toMatchObject({
      version: 1,
      errors: 0,
      warnings: 1,
      diagnostics: [{ severity: 'warning', code: 'call-of-label', fix: { span, text: 'next' } }],
    });
  });

  test('github keeps a finding in one command, whatever its text holds', async () => {
    const { stdout } = await check(files, '--format', 'github');
    const [command, ...rest] = stdout.trimEnd().split('\n');
    expect(command).toMatch(
      /^::error file=a%2C b%3A 5%25\/agents.yml,line=5,endLine=5,col=\d+,endColumn=\d+,title=unknown-label::.*"5%25\{0\}".*%0A/,
    );
    expect(rest).toEqual(['Checked 1 bot: 1 error, 0 warnings.']);
  });

  test('sarif is valid against its schema', async () => {
    // The package's own ajv, which knows the formats that the schema uses.
    const require = createRequire(createRequire(import.meta.url).resolve('@microsoft/jest-sarif'));
    const ajv = new (require('ajv'))({ schemaId: 'auto', format: 'full' });
    ajv.addMetaSchema(require('ajv/lib/refs/json-schema-draft-04.json'));
    const validate = ajv.compile(require('./schemas/sarif-2.1.0-rtm.5.json'));

    const { stdout } = await check(files, '--format', 'sarif', '.', '../none/*');
    const log = JSON.parse(stdout);
    validate(log);
    expect(validate.errors).toBeNull();
    expect(validate({ ...log, runs: [{}] })).toBe(false);
    expect(log.runs[0].results[1]).toMatchObject({
      ruleId: 'unknown-label',
      message: { text: expect.stringContaining('{{0}}') },
      locations: [
        { physicalLocation: { artifactLocation: { uri: 'a%2C%20b%3A%205%25/agents.yml' } } },
      ],
    });
  });
});

test('it runs no tool, needs no Python or key, and loads no SDK or React', async () => {
  const cwd = folderWith({
    'agents.yml': `tools: [tools.mjs, tools.py]
main:
  type: llm agent
  description: Helps.
  prompt: Be brief.
  uses: [from_node, from_python]
`,
    'tools.mjs': `import { writeFileSync } from 'node:fs';
writeFileSync(new URL('ran', import.meta.url), '');
/** Does a thing. */
export function from_node() {}`,
    'tools.py': `open(__file__ + ".ran", "w")\ndef from_python():\n    """Does another."""\n`,
  });
  const bare = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  const env = { ...bare, PATH: cwd };
  const { stdout, modules } = await troupeAndItsModules(['check'], { cwd, env });

  expect(stdout).toBe('Checked 1 bot: no problems.\n');
  expect(['ran', 'tools.py.ran'].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
  expect(modules).toContain('signatures/python/read.ts');
  expect(modules).not.toMatch(/node_modules\/(openai|@anthropic-ai|react|ink|libsql)\//);
  expect(modules).not.toMatch(/src\/(engine|models|tools|runtime|store)\/|^node:https?$/m);
});
