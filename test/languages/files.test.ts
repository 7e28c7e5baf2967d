import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BotError, loadBot } from '../../src/index.ts';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { dedent } from '../support/talk.ts';

const BOT = dedent(`
  languages: [en, es]
  main:
    args: [name, pin]
    steps:
      - ask: name
        text: Name?
      - bot: Hello, \${name}.
        buttons: [Stay, Remain]
      - user
      - ask: pin
        text: Name?`);

const ES = {
  'Name?': '¿Nombre?',
  'Hello, ${name}.': 'Hola, ${name}.',
  Stay: 'Quedarse',
  Remain: 'Seguir',
};

const linesOf = (entries: object) =>
  Object.entries(entries)
    .map((pair) => `${pair.map((each) => JSON.stringify(each)).join(': ')}\n`)
    .join('');

async function findings(es: string | undefined, yaml = BOT) {
  const folder = folderWith({
    'agents.yml': yaml,
    ...(es !== undefined && { 'locales/es.yml': es }),
  });
  const diagnostics = await loadBot(folder).then(
    ({ warnings }) => warnings,
    (error: BotError) => error.diagnostics,
  );
  return diagnostics.map(
    ({ severity, code, span }) =>
      `${severity} ${code} ${span.file.slice(folder.length + 1)}:${span.line}`,
  );
}

describe('check', () => {
  const GREETING = 'Hello, ${name}.';

  test.each([
    [{}, []],
    [{ [GREETING]: '${ name }, hola, ${name}.' }, []],
    [{ 'Goodbye!': '¡Chao!' }, []],
    [{ Stay: '' }, ['warning missing-translation locales/es.yml:3']],
    [{ Leave: 'Salir' }, ['warning stale-translation locales/es.yml:5']],
    [{ [GREETING]: 'Hola.' }, ['warning mismatched-translation locales/es.yml:2']],
    [{ [GREETING]: 'Hola, ${nombre}.' }, ['error mismatched-translation locales/es.yml:2']],
    [{ [GREETING]: '${name} ${pin}' }, ['error mismatched-translation locales/es.yml:2']],
    [{ [GREETING]: '${name} {{pin}}' }, ['error mismatched-translation locales/es.yml:2']],
    [{ [GREETING]: '${name} {{> secret}}' }, ['error mismatched-translation locales/es.yml:2']],
    [{ [GREETING]: 'Hola, ${name.' }, ['error bad-template locales/es.yml:2']],
    [{ Remain: 'quedarse' }, ['error mismatched-translation locales/es.yml:4']],
    [{ Stay: ['a', 'b'] }, ['error wrong-type locales/es.yml:3']],
  ])('%j', async (change, expected) => {
    expect(await findings(linesOf({ ...ES, ...change }))).toEqual(expected);
  });

  test('a sentence without an entry is reported where the bot has it', async () => {
    const es = linesOf(ES).replace(/"Stay".*\n/, '');
    expect(await findings(es)).toEqual(['warning missing-translation agents.yml:8']);
  });

  test('a translation that needs quotes is told so', async () => {
    const es = linesOf(ES).replace('"¿Nombre?"', 'Dime: ¿tu nombre?');
    expect(await findings(es)).toEqual(['error yaml-quotes locales/es.yml:1']);
  });

  test.each([
    ['"Stay": “Quedarse”', 'warning look-alike'],
    ['"Stay": „Quedarse“', 'warning look-alike'],
    ['"Stay": Quedarse""', 'warning look-alike'],
    ['"Stay": "" Quedarse', 'error yaml-quotes'],
    ['"Stay": ""Quedarse""', 'error yaml-quotes'],
    ['"Stay": "Quedarse”', 'error yaml-quotes'],
    ['"Stay":"Quedarse"', 'error yaml-syntax'],
  ])('%s is reported and fixed', async (line, finding) => {
    const es = linesOf(ES).replace('"Stay": "Quedarse"', line);
    expect(await findings(es)).toEqual([`${finding} locales/es.yml:3`]);
    const cwd = folderWith({ 'agents.yml': BOT, 'locales/es.yml': es });
    await troupe(['check', '.', '--fix'], { cwd });
    expect(readFileSync(join(cwd, 'locales/es.yml'), 'utf8')).toBe(linesOf(ES));
  });

  test.each([
    ['Plan #1', ['warning yaml-quotes locales/es.yml:3']],
    ['Quedarse # formal', []],
    ['"Plan #1"', []],
    ['"«Quedarse»"', []],
  ])('the translation %s', async (text, expected) => {
    expect(await findings(linesOf(ES).replace('"Quedarse"', text))).toEqual(expected);
  });

  test('a missing file is one warning, and is watched', async () => {
    expect(await findings(undefined)).toEqual(['warning missing-translation agents.yml:1']);
    const folder = folderWith({ 'agents.yml': BOT });
    expect((await loadBot(folder)).files).toContain(join(folder, 'locales/es.yml'));
  });

  test('a name may not move into another block, where it means something else', async () => {
    const source = '{{#each a}}{{x}}{{/each}} and {{#each b}}{{y}}{{/each}}';
    const yaml = `languages: [en, es]\nmain: { args: [a, b], steps: [user, bot: "${source}"] }`;
    const swapped = '{{#each a}}{{y}}{{/each}} y {{#each b}}{{x}}{{/each}}';
    expect(await findings(linesOf({ [source]: swapped }), yaml)).toContain(
      'error mismatched-translation locales/es.yml:1',
    );
  });

  test.each([
    ['[en, spanish]', ['error wrong-value agents.yml:1']],
    ['[en, ../es]', ['error wrong-value agents.yml:1']],
    ['[en, en]', ['warning duplicate-name agents.yml:1']],
    ['[en-US, en-GB]', []],
    ['[en, es-MX]', []],
    [
      '[en, it]',
      ['warning no-language-pack agents.yml:1', 'warning missing-translation agents.yml:1'],
    ],
  ])('languages: %s', async (list, expected) => {
    expect(await findings(linesOf(ES), BOT.replace('[en, es]', list))).toEqual(expected);
  });

  test('takes a locale file for its bot', async () => {
    const cwd = folderWith({ 'agents.yml': BOT, 'locales/es.yml': linesOf(ES) });
    const { stdout } = await troupe(['check', 'locales/es.yml'], { cwd });
    expect(stdout).toContain('Checked 1 bot');
  });
});

describe('translate', () => {
  const read = (cwd: string) => readFileSync(join(cwd, 'locales/es.yml'), 'utf8');

  test("writes each sentence once, in the bot's order", async () => {
    const cwd = folderWith({ 'agents.yml': BOT });
    const { stdout } = await troupe(['translate', '.'], { cwd });
    expect(stdout).toBe('locales/es.yml: 4 texts to translate\n');
    expect(read(cwd)).toContain(
      '# ==== main ====\n"Name?": ""\n"Hello, ${name}.": ""\n"Stay": ""\n"Remain": ""\n',
    );
  });

  test('does not call a file with a problem translated', async () => {
    const es = linesOf({ ...ES, 'Hello, ${name}.': 'Hola, ${nombre}.' });
    const cwd = folderWith({ 'agents.yml': BOT, 'locales/es.yml': es });
    const { stdout } = await troupe(['translate', '.'], { cwd });
    expect(stdout).toBe('locales/es.yml: 1 problem, which "troupe check" shows\n');
  });

  test('lists the words for the types that are asked for, in a language without a pack', async () => {
    const cwd = folderWith({
      'agents.yml': 'main: { args: [n: { type: integer, minimum: 2 }], steps: [ask: n] }',
    });
    await troupe(['translate', '.', 'it'], { cwd });
    const text = readFileSync(join(cwd, 'locales/it.yml'), 'utf8');
    expect(text).toContain('"a whole number": ""');
    expect(text).toContain('"no less than ${bound}": ""');
    expect(text).not.toContain('"a date"');
  });

  test('keeps translations and comments, and moves what is stale to the end', async () => {
    const before = dedent(`
      # By Inés.

      # Not "irse".
      Leave: &leave Salir # formal
      Unused:
      Remain: *leave
      # Keep it short.
      Name?: 007
      # The end.`);
    const cwd = folderWith({ 'agents.yml': BOT, 'locales/es.yml': before });
    const { stdout } = await troupe(['translate', '.', 'es'], { cwd });
    expect(stdout).toContain('2 texts to translate; 1 no longer in the bot');
    const after = dedent(`
      # By Inés.

      # ==== main ====
      # Keep it short.
      Name?: 007
      "Hello, \${name}.": ""
      "Stay": ""
      Remain: "Salir"

      # ==== no longer in the bot ====
      # Not "irse".
      Leave: &leave Salir # formal

      # The end.`);
    expect(read(cwd)).toBe(after);
    await troupe(['translate', '.'], { cwd });
    expect(read(cwd)).toBe(after);
  });

  test('a long text, or one of several lines, comes back', async () => {
    const texts = ['word '.repeat(300), 'One: "1"\n\n- two\n'];
    const yaml = JSON.stringify({
      languages: ['en', 'es'],
      main: { steps: texts.map((bot) => ({ bot })) },
    });
    const cwd = folderWith({ 'agents.yml': yaml });
    await troupe(['translate', '.'], { cwd });
    writeFileSync(join(cwd, 'locales/es.yml'), read(cwd).replaceAll(': ""', ': Sí'));
    const { stdout, stderr } = await troupe(['run', '.', '/init', '--language=es'], { cwd });
    expect({ stdout, stderr }).toEqual({ stdout: 'Sí\nSí\n', stderr: '' });
  });

  test.each(['a: b\na: c\n', '- a list\n', 'a: "b\n', 'a: b\n---\n'])(
    'leaves %j as it is',
    async (before) => {
      const cwd = folderWith({ 'agents.yml': BOT, 'locales/es.yml': before });
      const { status, stderr } = await troupe(['translate', '.'], { cwd });
      expect(status).not.toBe(0);
      expect(stderr).toContain('locales/es.yml');
      expect(read(cwd)).toBe(before);
    },
  );

  test("says what to do when the locale is not the bot's language", async () => {
    const cwd = folderWith({ 'agents.yml': 'config: { locale: de }\nmain: { steps: [bot: Hi] }' });
    const { stderr } = await troupe(['translate', '.', 'de'], { cwd });
    expect(stderr).toContain('put that one first in "languages"');
  });

  test('says how to use a language that the bot does not list', async () => {
    const cwd = folderWith({ 'agents.yml': BOT.replace('languages: [en, es]\n', '') });
    expect((await troupe(['translate', '.'], { cwd })).stderr).toContain('Name a language');
    expect((await troupe(['translate', '.', 'es'], { cwd })).stdout).toContain(
      'languages: [en, es]',
    );
  });
});
