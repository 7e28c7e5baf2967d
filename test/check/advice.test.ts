import { expect, test } from 'vitest';
import { checkBot } from '../../src/check/check.ts';
import { formatDiagnostic } from '../../src/diagnostics/format.ts';
import { PROVIDERS } from '../../src/models/providers.ts';
import { PROVIDER_NAMES } from '../../src/program/settings.ts';
import { folderWith } from '../support/folder.ts';
import { diagnosticsOf, findings } from './findings.ts';

const hello = 'main:\n  steps:\n    - bot: Hello\n';
const tools = { 'tools.ts': 'export function search() {}\nexport function find_order() {}' };

test.each([
  ['Then call “find_order”.', true],
  ['If it is not there call find_order.', true],
  ['Use the search tool.', true],
  ['Try `search` first.', true],
  ['Search the shelves, and use search words.', false],
  ['Never call find_order.', false],
  ['Ask about find_orders_page.', false],
])('the prompt %j names a tool that it lacks: %s', async (prompt, isFault) => {
  const yaml = `main:\n  type: llm agent\n  prompt: |\n    Be kind.\n    ${prompt}`;
  expect(await findings(yaml, tools)).toEqual(isFault ? ['5 warning unlisted-tool'] : []);
  expect(await findings(`${yaml}\n  uses: [search, find_order]`, tools)).toEqual([]);
});

test.each([
  ['description: Track an order.', 'description: I can track your orders', 'similar-members'],
  [
    'description: A1, examples: [Pay Ann]',
    'description: B1, examples: [pay ann!]',
    'similar-members',
  ],
  ['description: Move money to savings', 'description: Move money from savings', undefined],
  ['description: Track an order.', 'args: []', 'no-description'],
])('members with %j and %j', async (one, other, code) => {
  const yaml = `a: { type: llm agent, prompt: Hi, ${one} }
b: { type: llm agent, prompt: Hi, ${other} }
faq: { type: kb agent, faq: [{ q: Why?, a: Because. }] }
main: { type: ensemble agent, contains: [a, b, faq] }`;
  expect(await findings(yaml)).toEqual(code ? [`2 warning ${code}`] : []);
});

test('an only member needs no description', async () => {
  const yaml = 'a: { type: llm agent, prompt: Hi }\nmain: { type: ensemble agent, contains: [a] }';
  expect(await findings(yaml)).toEqual([]);
});

const secret = 'Zq81mmTw0Lk27PbvXc55';

test.each([
  [`llm:\n  api_key: ${secret}`, 'secret-in-file'],
  [`llm:\n  api_key:\n    ${secret}`, 'secret-in-file'],
  [`llm: { headers: { Authorization: "Bearer ${secret}" }, modle: x }`, 'secret-in-file'],
  [`# was sk-proj-${secret}`, 'secret-in-file'],
  [`llm:\n\tapi_key: ${secret}`, 'yaml-tab'],
  [`llm:\n  api_key: ${secret}: x`, 'yaml-quotes'],
  [`llm:\n  api_kye: ${secret}`, 'unknown-key'],
])('nothing that is said of the config %j shows the key', async (config, code) => {
  const folder = folderWith({ 'agents.yml': hello, 'config.yml': config });
  const { diagnostics, texts } = await checkBot(folder);
  expect(diagnostics.map((each) => each.code)).toContain(code);
  const frames = diagnostics.map((each) =>
    formatDiagnostic(each, texts.get(each.span.file), { color: false }),
  );
  expect(JSON.stringify([diagnostics, frames])).not.toContain(secret.slice(0, 8));
});

test.each([
  ['model: { name: custom/a, server: "http://localhost:1", api_key: not-needed }', undefined],
  ['model: { name: openai, api_key: <your_api_key> }', 'placeholder'],
  ['model: { name: openai, api_key: "${KEY}" }', 'placeholder'],
  ['model: openai/<model>', 'placeholder'],
  ['model: gpt-4o', 'unknown-provider'],
  ['model: { name: echo, fallbacks: [antropic/a] }', 'unknown-provider'],
  ['allow: { read: [/] }', 'broad-allow'],
  ['allow: { write: [~/] }', 'broad-allow'],
  ['allow: { net: true, read: [~/catalogue], write: [.] }', undefined],
  ['trusted_commands: [ls, bash]', 'broad-allow'],
])('the setting %j', async (line, code) => {
  expect(await findings(hello + line)).toEqual(code ? [`4 warning ${code}`] : []);
});

test('the checker knows the providers that the runtime has', () => {
  expect(PROVIDER_NAMES).toEqual(Object.keys(PROVIDERS));
});

const testing = (condition: string) =>
  `main:\n  steps:\n    - user\n    - if: ${condition}\n      then: [bot: Good]`;

test.each([
  ['main:\n  type: llm agent\n  prompt: ｜\n    Be kind.', 'look-alike', '|'],
  [testing('the user claims “I’m in”'), 'look-alike', '"I’m in"'],
  [testing('_user_input ＝＝ "a"'), 'bad-expression', '=='],
  [`${hello}model: opnai/large`, 'unknown-provider', 'openai/large'],
  ['main:\n  steps: [next: bye, bot: Back]\n  bye: [bot: Bye]', 'next-comes-back', 'call'],
])('%j has a fix', async (yaml, code, text) => {
  expect(await diagnosticsOf(yaml)).toMatchObject([{ code, fix: { text } }]);
});

test('curly quotes inside straight ones are just text', async () => {
  expect(await findings(testing('the user claims "I said “no”"'))).toEqual([]);
});

test('a subflow and an arg share a name', async () => {
  const yaml = 'main:\n  args: [offer]\n  steps: [call: offer]\n  offer: [bot: Half price]';
  expect(await findings(yaml)).toEqual(['4 warning ambiguous-name']);
});

test('without a tools file, each tool is reported once, with where a file was looked for', async () => {
  expect(await diagnosticsOf('main:\n  steps: [call: pay, call: pay]')).toMatchObject([
    {
      message: expect.stringContaining('no tools file was found'),
      remedy: expect.stringContaining('has no tools.ts, tools.js, tools.py or tool.py'),
    },
  ]);
});
