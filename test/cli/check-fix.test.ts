import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';

const RIGHT = `# The café
main:
  args:   [name]   # odd spacing
  steps:
    - label: again
    - bot: "Note: this is it"
    - user
    - set: { name: _user_input }
    - bot: 😀 Café, café \${name}, \${name}
    - next: again
`;
const WRONG = RIGHT.replace(/"/g, '')
  .replaceAll('{name}', '{nmae}')
  .replace('next: again', 'next: agian');

const utf32 = (text: string) =>
  Buffer.from(Uint32Array.from(Array.from(text, (each) => each.codePointAt(0)!)).buffer);

async function fix(content: string | Buffer) {
  const cwd = folderWith({ 'agents.yml': content });
  const result = await troupe(['check', '--fix'], { cwd });
  return { ...result, saved: readFileSync(join(cwd, 'agents.yml')), names: readdirSync(cwd) };
}

test.each<[string, (text: string) => Buffer]>([
  ['UTF-8', (text) => Buffer.from(text)],
  ['a BOM and CRLF', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['mixed line ends', (text) => Buffer.from(text.replace('\n', '\r\n').replace(':\n', ':\r'))],
  ['decomposed accents', (text) => Buffer.from(text.normalize('NFD'))],
  ['UTF-16LE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['UTF-32', (text) => utf32(`\ufeff${text}`)],
])('a file with %s is mended, and keeps every other byte', async (_, save) => {
  const { saved, status, stderr, names } = await fix(save(WRONG));
  expect(saved).toEqual(save(RIGHT));
  expect(stderr).toMatch(/^fixed\[unknown-arg\] agents.yml:9:\d+: "nmae" is now "name"$/m);
  expect({ status, names }).toEqual({ status: 0, names: ['agents.yml'] });
});

test('an edit that brings a new error is undone, and the others are kept', async () => {
  const bot = `main:
  args: [name]
  steps:
    - call: helpr
      args: { colour: red }
    - bot: Hi \${nmae}
helper:
  type: flow agent
  steps:
    - bot: Hello
`;
  const { saved, stderr, status } = await fix(bot);
  expect(String(saved)).toBe(bot.replace('nmae', 'name'));
  expect(stderr).toContain('not fixed[unknown-callee] agents.yml:4:13: it would bring a new error');
  expect(status).toBe(1);
});

test('a file that is not Unicode is left as it is', async () => {
  const latin = Buffer.from(WRONG.replace('😀', 'Hi'), 'latin1');
  const { saved, stderr } = await fix(latin);
  expect(saved).toEqual(latin);
  expect(stderr).toContain('not valid Unicode');
});

test('a link stays a link, and the file keeps its mode', async () => {
  const cwd = folderWith({ 'real.txt': WRONG });
  const real = join(cwd, 'real.txt');
  chmodSync(real, 0o640);
  symlinkSync(real, join(cwd, 'agents.yml'));
  await troupe(['check', '--fix'], { cwd });
  expect(readFileSync(real, 'utf8')).toBe(RIGHT);
  expect(statSync(real).mode & 0o777).toBe(0o640);
  expect(lstatSync(join(cwd, 'agents.yml')).isSymbolicLink()).toBe(true);
});
