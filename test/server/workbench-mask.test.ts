import { globSync } from 'tinyglobby';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { maskYaml } from '../../src/server/workbench/mask.ts';

/** In these, what stands between « and » must be starred, and all else shown. */
const SOUND = [
  'config:\n  llm: { api_key: "«two words»", temperature: 0.2, timeout: «soon» }',
  'config:\n  llm:\n    api_key: >\n      «abc»\n      «def»',
  'config:\n  llm:\n    api_key: «&abc»',
  'config:\n  llm: { provider: openai, model: gpt-4o-mini, api_key: "${env.KEY}" }',
  'config:\n  slack: { bot_token: «12345» }\n  timezone: Europe/London',
  'config:\n  «a1b2c3d4»: «x»',
  'model:\n  name: custom/llama3.1:8b\n  server: https://«me»:«a/c»@example.com:8/«abc»/v1?k=«d»&«e»',
  'model:\n  name: a\n  server: «abc»\n  fallbacks: [b, { name: c, apy_key: «abc» }]',
  'x-key: &k «abc»\nconfig: { llm: { api_key: *k } }',
  'x-m: &m { name: a, api_key: «abc» }\nx-old: { name: «a» }\nmodel: { <<: *m }',
  'x-s: &s [{ bot: Hi }]\nmain: { steps: *s }',
  'main: { prompt: &p «abc», model: { api_key: *p } }',
  'openai:\n  key: «abc»\n  args: [«abc»]',
  'mcp:\n  a:\n    headers: { X-Pass: «abc», Authorization: "Bearer ${env.K}" }\n    tools: [b]',
  'mcp:\n  a:\n    command: npx\n    args: [-y, "@a/b", --key, «abc», --pin=«1»]\n    env: { A: «b» }',
  'a:\n  type: llm agent\n  memory: { model: { name: a, headers: { b: «c» } } }\n  apikey: «abc»',
  'main:\n  steps:\n    - call: a\n      model: { name: a, code: «abc» }\n  more:\n    - user\n    - bot: Hi',
  'main:\n  args: [{ model: { description: Of the car } }]\n  steps: [{ set: { model: Ford T } }]',
  'a:\n  type: kb agent\n  sources: [docs, "https://example.com/faq?code=«abc»"]',
  'model:\n  type: flow agent\n  description: An agent of that name',
  'reset_password:\n  type: llm agent\n  description: Reset it',
  'session: { idle: 30m }\nredact: [card]\npolicies: [{ if: a > 1 }]\nguardrails: { input: Be kind }',
  'main:\n  steps:\n    - call: a\n      args: { url: "http://me:«pass1234»@a.example/?q=shoes&code=«abc123def»&id=${orderId}" }',
  'main:\n  steps:\n    - call: a\n      args: { auth: Bearer «abc123def», api_key: «abc1.def2», key: orderNumber, token: a.b }',
  'main:\n  prompt: Send «a8f3b2c9d1e7f6a5b4c3d2e1» to GB29NWBK60161331926819 with curl -u me:«pass1234»',
  "trusted_commands: ['curl -u «me:swordfish» «localhost»', node server.js, '«PASS=abc» node']",
  'guardrails:\n  model: { name: a, api_key: «abc» }',
  '# A shop\n\n# «abc»\nconfig: # «abc»\n\n  # «abc»\n\n  locale: en\n\n# Greets\nmain: # first\n  steps: []',
  '# «llm:»\n#   «code: abc»\nmain:\n  steps: [] # see «a1b2c3d4e5f6g7h8»',
  'main:\r\n  prompt: 😀\r\n  model: { api_key: «😀» }\r\n',
];

const BROKEN = [
  'config:\n  llm:\n    model: gpt-4o\n   api_key: «abc» # «def»\n  «api_key abc»',
  'config:\n  llm:\n    api_key: «"abc»\nmain:\n  steps:\n  - bot: Hello: you',
  'main:\n  prompt: "Hi\n  model:\n    name: a\n    code: «abc»',
  'main:\n  steps:\n    - { call: a, «model: { code: abc }»',
  'mcp:\n  a:\ntools: [b]\n    env:\n      A: «abc»',
  'config:\n  llm:\napi_key: «abc»\n\tcode: «abc»',
  'config: «{ llm: { api_key: *abc } }»',
  'x-a: «&a [*a]»',
];

test.for([...SOUND, ...BROKEN])('%j', (marked) => {
  const shown = marked.replace(/«(.*?)»/g, (_, hidden) => hidden.replace(/\S/g, '*'));
  expect(maskYaml(marked.replace(/[«»]/g, ''))).toBe(shown);
});

test('no cut of a file shows its key, or moves a line or a column', () => {
  const text = `config:
  llm: { server: "https://a.example/v1?code=swordfish", api_key: swordfish } # swordfish
mcp:
  shop:
    args: [--code, swordfish]
    env:
      CODE: swordfish
main:
  steps:
    - call: a
      model:
        name: a
        api_key: 'swordfish'
`;
  for (let at = 0; at < text.length; at++) {
    for (const edited of [text.slice(0, at), text.slice(0, at) + text.slice(at + 1)]) {
      const shown = maskYaml(edited);
      expect(shown, edited).not.toMatch(/swor|fish/);
      expect(shown.replace(/\S/g, '*')).toBe(edited.replace(/\S/g, '*'));
    }
  }
});

test('the example bots are shown as they are written, but for comments on settings', () => {
  const files = globSync([
    'bots/*/agents.yml',
    'bots/bank/{sign-in,payments,cards}.yml',
    'agents/*.yml',
  ]);
  expect(files).toContain('bots/bank/agents.yml');
  expect(files.length).toBeGreaterThan(5);
  const code = (text: string) => text.replace(/#.*/g, '');
  for (const file of files) {
    const text = readFileSync(file, 'utf8');
    expect.soft(code(maskYaml(text)), file).toBe(code(text));
  }
});
