import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compileBot } from '../../src/compiler/compile.ts';
import { folderWith } from '../support/folder.ts';
import { codesOf, compiled, listing } from './support.ts';

const hello = 'main:\n  steps:\n    - bot: |-\n        Grüß dich\n        你好\n';
const utf16 = Buffer.from(`\ufeff${hello}`, 'utf16le');

test.each([
  ['a byte-order mark', `\ufeff${hello}`],
  ['CRLF', hello.replaceAll('\n', '\r\n')],
  ['CR', hello.replaceAll('\n', '\r')],
  ['UTF-16', utf16],
  ['big-endian UTF-16', Buffer.from(utf16).swap16()],
  ['UTF-16 without a mark', utf16.subarray(2)],
  ['decomposed letters', hello.normalize('NFD')],
  ['document marks', `%YAML 1.1\n---\n${hello}...\n---\n`],
  ['no-break spaces for indentation', hello.replaceAll('  ', '\u00a0 ')],
])('a file with %s gives the same bot', async (_, content) => {
  const bot = await compiled(folderWith({ 'agents.yml': content }));
  expect(listing(bot.agents.get('main')!.program)[0]).toBe('0 say "Grüß dich\\n你好"');
});

test('a file in a code page is refused at its first unknown character', async () => {
  const { diagnostics } = await compileBot(
    folderWith({ 'agents.yml': Buffer.from(hello, 'latin1') }),
  );
  expect(diagnostics).toMatchObject([{ code: 'bad-encoding', span: { line: 4, column: 11 } }]);
});

test('the entry is the one file that declares agents', async () => {
  const others = {
    'old.yml': '# a:\n#   type: llm agent\n',
    'config.yml': '',
    'data.yaml': 'type: shoe',
  };
  const folder = folderWith({ 'shop.yaml': hello, ...others });
  expect((await compiled(folder)).files[0]).toBe(join(folder, 'shop.yaml'));
  expect((await compiled(join(folder, 'shop.yaml'))).name).toBe('shop');
  expect(await codesOf(folderWith(others))).toEqual(['error no-entry']);
  expect(await codesOf(join(folder, 'old.yml'))).toEqual(['error no-agents']);
  expect(await codesOf(join(folder, 'nothing'))).toEqual(['error missing-file']);

  const { diagnostics } = await compileBot(folderWith({ 'a.yml': hello, 'b.yml': hello }));
  expect(diagnostics[0]!.message).toBe(
    'several files in this folder declare agents: a.yml and b.yml',
  );
});

test('a file that declares only a script agent is an entry too', async () => {
  const folder = folderWith({ 'parrot.yml': 'parrot: { type: script agent, run: repeat }' });
  expect((await compiled(folder, 'repeat')).start).toBe('parrot');
});

test('tools come from beside the entry, and the host shadows them', async () => {
  const yaml = 'main:\n  steps: [call: greet, call: run_command]';
  const folder = folderWith({
    'tool.py': 'def greet():\n    pass\n\ndef run_command():\n    pass\n',
  });
  const { tools } = await compiled({ yaml, folder }, 'greet');
  expect([...tools.values()].map(({ origin }) => origin.kind)).toEqual(['host', 'file']);
  expect(await codesOf({ yaml })).toEqual(['error unknown-callee']);
});

test.each([
  ['a parent folder', 'examples/shop'],
  ['a copy of the bot', 'copy'],
])('a path from the root of a repository is found through %s, with a warning', async (_, place) => {
  const root = folderWith({
    [`${place}/agents.yml`]: 'faq: { type: kb agent, sources: [./examples/shop/docs] }',
    [`${place}/docs/hours.txt`]: 'From 9 to 5.',
  });
  const { bot, diagnostics } = await compileBot(join(root, place));
  expect(diagnostics).toMatchObject([{ severity: 'warning', fix: { text: 'docs' } }]);
  expect(bot!.agents.get('faq')).toMatchObject({ sources: [{ path: join(root, place, 'docs') }] });
});

test.each([
  ['unsafe_mode: yes', undefined],
  ['llm: { embedding: { model: e } }', undefined],
  ['llm: { chat: { provider: Anthropic, model: m } }', { name: 'anthropic/m' }],
  [
    'llm_config: { api_key: "not-needed", top_p: .5 }',
    { name: 'openai', apiKey: 'not-needed', topP: 0.5 },
  ],
  [
    'llm:\n  chat: { provider: custom, server: "http://localhost:1", model: <name>, api_key: 0123 }',
    { name: 'custom/<name>', server: 'http://localhost:1', apiKey: '0123' },
  ],
])('the config %j', async (config, model) => {
  const bot = await compiled(folderWith({ 'agents.yml': hello, 'config.yml': config }));
  expect(bot.model).toEqual(model && { ...model, span: expect.anything() });
});

test("the bot's own settings", async () => {
  const folder = folderWith({
    'config.yml': 'bot_name: shop\nllm: { chat: { model: unused } }',
    'agents.yml': `
model: { name: openai/a, max_tokens: 9, fallbacks: [echo, { name: custom/b, retries: 0 }] }
allow: { net: yes, read: data, env: [KEY], run: [git, bin/tool] }
limits: { seconds: 2 }
trusted_commands: [ls]
${hello}  model: anthropic`,
  });
  const bot = await compiled(folder);
  expect(bot).toMatchObject({
    name: 'shop',
    model: {
      name: 'openai/a',
      maxTokens: 9,
      fallbacks: [{ name: 'echo' }, { name: 'custom/b', retries: 0 }],
    },
    allow: {
      net: true,
      read: [join(folder, 'data')],
      write: [],
      env: ['KEY'],
      run: ['git', join(folder, 'bin/tool')],
    },
    limits: { seconds: 2, memoryMb: 512 },
    trustedCommands: ['ls'],
  });
  expect(bot.agents.get('main')!.model!.name).toBe('anthropic');
});
