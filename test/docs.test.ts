import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadBot } from '../src/index.ts';
import { troupe } from './support/cli.ts';
import { folderWith } from './support/folder.ts';
import { serve } from './support/serve.ts';

const pages = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

/** A block whose first line is a comment that names a file is that file, beside the page's bots. */
function blocksOf(text: string) {
  return [...text.matchAll(/^```(.*)\n([^]*?)^```$/gm)].map(({ 1: kind, 2: code, index }) => ({
    kind: kind!,
    code: code!,
    file: kind === 'yaml test' ? undefined : /^(?:#|\/\/) ([\w./-]+\.\w+)\n/.exec(code!)?.[1],
    line: text.slice(0, index).split('\n').length,
  }));
}

const proseOf = (text: string) => text.replace(/^```[^]*?^```$/gm, '');

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page: string) {
  return [...proseOf(readFileSync(page, 'utf8')).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

describe.each(pages)('%s', (page) => {
  const text = readFileSync(page, 'utf8');
  const blocks = blocksOf(text);
  const files = Object.fromEntries(
    blocks.flatMap(({ file, code }) => (file ? [[file, code]] : [])),
  );
  const ofKind = (kind: string) => blocks.filter((block) => block.kind === kind && !block.file);

  test.each(ofKind('yaml'))('the bot at line $line is correct', async ({ code }) => {
    const bot = await loadBot(folderWith({ ...files, 'agents.yml': code }));
    expect(bot.warnings).toEqual([]);
  });

  test.each(ofKind('yaml test'))('the tests at line $line pass', async ({ code, line }) => {
    const bot = ofKind('yaml').findLast((block) => block.line < line);
    expect(bot, 'a bot in a yaml block above').toBeDefined();
    const cwd = folderWith({ ...files, 'agents.yml': bot!.code, 'page.test.yml': code });
    // A file may hold nothing but users to simulate.
    const commands = parse(code).tests
      ? [['check', '--strict'], ['test']]
      : [['check', '--strict']];
    for (const command of commands) {
      const { status, stdout, stderr } = await troupe([...command, 'page.test.yml'], { cwd });
      expect(status, stdout + stderr).toBe(0);
    }
  });

  test.each(ofKind('yaml fragment'))('the fragment at line $line is YAML', ({ code }) => {
    expect(parse(code)).toBeTypeOf('object');
  });

  test.each(ofKind('js'))('the program at line $line runs and prints', ({ code }) => {
    const printed = execFileSync(process.execPath, ['--input-type=module'], { input: code });
    expect(String(printed).trim()).not.toBe('');
  });

  test('its links lead to files and headings that exist', () => {
    const prose = proseOf(text).replace(/`[^`\n]*`/g, '');
    const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
      ([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
      },
    );
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

test('the README links to every page', () => {
  const readme = readFileSync('README.md', 'utf8');
  expect(pages.slice(1).filter((page) => !readme.includes(`(${page})`))).toEqual([]);
});

/** What a page shows of an output: "…" stands for any text, and a time for any time. */
function patternOf(shown: string) {
  const literal = shown.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  return new RegExp(`^${literal.replace(/\d+ ms/g, '[\\d.]+ m?s').replaceAll('…', '[^]*')}$`);
}

const wordsOf = (command: string) =>
  [...command.matchAll(/"(.*?)"|\S+/g)].map(([word, quoted]) => quoted ?? word);

test('the tutorial goes as it says', { timeout: 180_000 }, async () => {
  const text = readFileSync('docs/tutorial.md', 'utf8');
  let cwd = folderWith();

  for (const { kind, code, file, line } of blocksOf(text)) {
    const where = `docs/tutorial.md:${line}`;
    if (file) {
      const path = join(cwd, file);
      if (kind === 'diff') {
        const [, before, after] = code.split('\n').map((row) => row.slice(1));
        writeFileSync(path, readFileSync(path, 'utf8').replace(before!, after!));
      } else appendFileSync(path, `\n${code}`);
    } else if (kind === 'console') {
      for (const [, command, shown] of code.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
        const [program, ...args] = wordsOf(command!);
        if (program === 'cd') cwd = join(cwd, args[0]!);
        else {
          const { stdout, stderr } = await troupe(args, { cwd });
          expect(stderr + stdout, where).toMatch(patternOf(shown!));
        }
      }
    } else if (kind === 'text chat') {
      const typed = /^❯ (.*\n)/gm;
      const input = [...code.matchAll(typed)].map((match) => match[1]).join('');
      const { stdout } = await troupe(['chat', '.'], { cwd, input });
      expect(stdout, where).toBe(code.replace(typed, ''));
    } else if (code.startsWith('troupe serve')) {
      const [bot, ...args] = wordsOf(code).slice(2);
      const { url, stop } = await serve(bot!, { args, cwd });
      for (const [, path] of text.matchAll(/http:\/\/127\.0\.0\.1:5001([^>"]+)/g))
        expect((await fetch(url + path)).status, path).toBe(200);
      await stop();
    }
  }

  expect(await troupe(['test'], { cwd })).toMatchObject({ status: 0 });
});
