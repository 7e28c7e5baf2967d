import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { expect, test } from 'vitest';
import { highlightYaml } from '../../src/server/workbench/highlight.ts';
import type { BotView } from '../../src/server/workbench/view.ts';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/serve.ts';

const HELLO = 'main:\n  steps:\n    - bot: Hello!\n';
const TOKEN = 'an-operator-token-for-tests';

function botWith(files: Record<string, string> = {}) {
  const inFolder = Object.entries({ 'agents.yml': HELLO, ...files }).map(([name, text]) => [
    `bot/${name}`,
    text,
  ]);
  return join(folderWith(Object.fromEntries(inFolder)), 'bot');
}

/** Gives the way to read the next view of the bot. */
async function follow(url: string) {
  const { body } = await fetch(`${url}/dev/bot/events`);
  const reader = body!
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  return async (): Promise<BotView> => JSON.parse((await reader.read()).value!.data);
}

test('without --dev there is no workbench', async () => {
  const { url } = await serve(botWith());
  for (const path of ['', '/events', '/graph']) {
    expect((await fetch(`${url}/dev/bot${path}`)).status).toBe(404);
  }
});

test('strangers and visitors get only the empty page', async () => {
  const { url } = await serve(botWith(), {
    args: ['--dev', '--public'],
    env: { TROUPE_TOKEN: TOKEN },
  });
  const visit = await fetch(`${url}/v1/bots/bot/conversations`, { method: 'POST' });
  const { token } = JSON.parse(await visit.text());
  const statusOf = async (path: string, bearer?: string) =>
    (
      await fetch(`${url}/dev/${path}`, {
        headers: bearer ? { authorization: `Bearer ${bearer}` } : {},
      })
    ).status;

  expect(visit.status).toBe(201);
  for (const path of ['bot/events', 'bot/graph']) {
    expect([
      await statusOf(path),
      await statusOf(path, token),
      await statusOf(path, TOKEN),
    ]).toEqual([401, 401, 200]);
  }
  expect(await statusOf('other/graph', TOKEN)).toBe(404);
  expect(await statusOf('bot/graph?agent=nobody', TOKEN)).toBe(404);
  const page = await fetch(`${url}/dev/bot`);
  expect(page.headers.get('content-security-policy')).toContain("default-src 'none'");
  expect(await page.text()).not.toContain('Hello!');
});

test("only the bot's YAML is sent, without its secrets, also after a broken edit", async () => {
  const folder = botWith({
    'agents.yml': `include: [more.yml]\n${HELLO}`,
    'more.yml': 'other:\n  type: flow agent\n  steps:\n    - bot: Hi\n',
    'config.yml': 'llm:\n  provider: openai\n  api_key:\n    swordfish\n',
    '.env': 'OTHER_KEY=swordfish\n',
    'notes.yml': 'private: swordfish\n',
    'tools.ts': "export const pin = () => 'swordfish';",
  });
  const server = await serve(folder, { args: ['--dev'] });
  const next = await follow(server.url);
  const first = await next();
  expect(first.files.map(({ name }) => name)).toEqual(['agents.yml', 'config.yml', 'more.yml']);
  expect(JSON.stringify(first)).not.toContain('swordfish');

  writeFileSync(join(folder, 'config.yml'), 'llm:\n  provider: openai\n  apy_key: swordfish\n');
  const misspelt = await next();
  expect(misspelt.diagnostics[0]).toMatchObject({ span: { file: 'config.yml', line: 3 } });
  expect(JSON.stringify(misspelt)).not.toContain('swordfish');

  writeFileSync(join(folder, 'config.yml'), 'llm:\n  provider: openai\n  api_key swordfish\n');
  const broken = await next();
  expect(broken.refusal).toBe('The files have an error.');
  expect(JSON.stringify(broken)).not.toContain('swordfish');
  expect((await server.stop()).status).toBe(0);
});

test.for([
  'a: 1 # one\n"b": [x, { c: "${d}" }]\ne: |\n  # text\n\n  more\n---\nf: &g !h i',
  'a: [1,\nb: "open\n\t- }{ :',
])('colouring loses no character of %j', (text) => {
  const lines = highlightYaml(text).map((tokens) => tokens.map((token) => token.text).join(''));
  expect(lines.join('\n')).toBe(text);
});

test('keys, literals, slots and comments are told apart', () => {
  const tokens = highlightYaml('a: [2, "b ${c}"] # d').flat();
  expect(tokens.filter(({ kind }) => kind !== 'mark' && kind !== 'text')).toEqual([
    { kind: 'key', text: 'a' },
    { kind: 'literal', text: '2' },
    { kind: 'slot', text: '${c}' },
    { kind: 'comment', text: '# d' },
  ]);
});

test('each of several bots has its own workbench, whether named by folder or by file', async () => {
  const folder = folderWith({
    'bot/agents.yml': HELLO,
    'other/agents.yml': HELLO.replace('Hello', 'Ahoy'),
  });
  const { url } = await serve(['other/agents.yml', 'bot/'], { args: ['--dev'], cwd: folder });
  const next = await follow(url);
  expect(JSON.stringify(await next())).toContain('Hello!');
  writeFileSync(join(folder, 'bot/agents.yml'), HELLO.replace('Hello', 'Welcome'));
  expect(JSON.stringify(await next())).toContain('Welcome!');
  expect((await fetch(`${url}/dev/other/graph`)).status).toBe(200);
});
