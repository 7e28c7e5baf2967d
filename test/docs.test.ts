import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadBot } from '../src/index.ts';
import { troupe } from './support/cli.ts';
import { folderWith } from './support/folder.ts';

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

  test('its links lead somewhere', () => {
    const prose = text.replace(/^```[^]*?^```$/gm, '').replace(/`[^`\n]*`/g, '');
    const targets = [...prose.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map((match) => match[1]!);
    expect(targets.filter((target) => !existsSync(join(dirname(page), target)))).toEqual([]);
  });
});
