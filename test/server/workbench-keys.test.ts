import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import type { BotView } from '../../src/server/workbench/view.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { serve } from '../support/serve.ts';

const HELLO = 'main:\n  steps:\n    - bot: Hello!\n';
/** No prefix, digit or capital gives it away. */
const KEY = 'swordfish';
const CONVERSATION = '/v1/bots/bot/conversations/c';

/** A bot under --dev, with a client that keeps every byte that it gets. */
async function workbench(files: Record<string, string>, env: Record<string, string> = {}) {
  const inFolder = Object.entries({ 'agents.yml': HELLO, ...files });
  const root = folderWith(
    Object.fromEntries(inFolder.map(([name, text]) => [`bot/${name}`, text])),
  );
  const { url } = await serve(join(root, 'bot'), { args: ['--dev'], env });
  const received: string[] = [];

  async function request(path: string, body?: object, accept = 'application/json') {
    const headers = { 'content-type': 'application/json', accept };
    const post = body && { method: 'POST', headers, body: JSON.stringify(body) };
    const text = await (await fetch(url + path, post)).text();
    received.push(text);
    return text;
  }
  /** Gives the way to read a stream's next event. */
  async function follow(path: string) {
    const reader = (await fetch(url + path)).body!.pipeThrough(new TextDecoderStream()).getReader();
    let unread = '';
    return async () => {
      for (;;) {
        const event = /^data: (.*)\n\n/m.exec(unread);
        if (event) {
          unread = unread.slice(event.index + event[0].length);
          return JSON.parse(event[1]!);
        }
        const { value } = await reader.read();
        received.push(value!);
        unread += value;
      }
    };
  }
  const nextView: () => Promise<BotView> = await follow('/dev/bot/events');
  const view = await nextView();
  await request('/v1/bots/bot/conversations', { id: 'c', start: true });
  return {
    url,
    view,
    request,
    follow,
    bytes: () => received.join(''),
    write: (name: string, text: string) => writeFileSync(join(root, 'bot', name), text),
    save(name: string, text: string) {
      this.write(name, text);
      return nextView();
    },
  };
}

function linesOf({ files }: BotView, name: string) {
  const { lines } = files.find((file) => file.name === name)!;
  return lines.map((tokens) => tokens.map(({ text }) => text).join(''));
}

async function untilEnd(next: () => Promise<ReturnType<typeof JSON.parse>>) {
  const events = [await next()];
  while (events.at(-1).type !== 'end') events.push(await next());
  return events;
}

test.for([
  [
    "a server's query",
    `llm:\n  server: http://127.0.0.1:9/v1?code=${KEY}\n`,
    '  server: http://127.0.0.1:9/v1?code=*********',
  ],
  ['an unknown section', `azure:\n  login:\n    code: ${KEY}\n`, '    code: *********'],
  ['a comment', `locale: en # was ${KEY}\n`, 'locale: en # *** *********'],
])('a key in %s is hidden', async ([, config, shown]) => {
  const inline = `config:\n${config!.replace(/^(?=.)/gm, '  ')}${HELLO}`;
  const bench = await workbench({ 'config.yml': 'locale: en\n' });
  const views = [await bench.save('config.yml', config!), await bench.save('agents.yml', inline)];
  expect(bench.bytes()).not.toContain(KEY);
  expect(linesOf(views[1]!, 'config.yml')).toContain(shown);
  expect(linesOf(views[1]!, 'agents.yml')).toContain(`  ${shown}`);
});

test("handlers and `escalation` are shown as they are, but for a model's key", async () => {
  const bench = await workbench({});
  const bot = `escalation: { agent: person, after_misses: 2 }
events:
  paid:
    description: The money has come.
    args: [amount: number]
    steps:
      - bot: Thank you!
      - { schedule: paid, after: 1h, args: { amount: 1 } }
      - user
      - { call: paid, infer: true, model: { name: a/b, api_key: ${KEY} } }
person: { type: flow agent, steps: [{ escalate: support, within: 5m }] }
${HELLO}`;
  const lines = linesOf(await bench.save('agents.yml', bot), 'agents.yml');
  expect(lines.join('\n').trim()).toBe(bot.replace(KEY, '*********').trim());
});

test('a diagnostic of the config quotes no key, and points where it did', async () => {
  const bench = await workbench({ 'config.yml': 'locale: en\n' });
  const wrong = await bench.save('config.yml', `llm:\n  headers: ${KEY}\n`);
  expect(wrong.diagnostics).toMatchObject([
    {
      message: '"headers" must be a mapping, not "*********"',
      span: { file: 'config.yml', line: 2, column: 12, endColumn: 21 },
    },
  ]);
  expect(linesOf(wrong, 'config.yml')).toEqual(['llm:', '  headers: *********']);

  for (const config of [
    `llm:\n\tapi_key: ${KEY} # or ${KEY}\n`,
    `llm:\n  model: a\n  api_key:${KEY}\n`,
    `llm:\n  api_key: ${KEY}: x\n`,
    `llm:\n  api_key: !${KEY}\n`,
    `llm:\n  api_key: *${KEY}\n`,
    `llm:\n  api_key: [${KEY}]\n`,
    `llm: { api_key:${KEY} }\n`,
    `llm:\n  timeout: ${KEY.repeat(9)}\n`,
    `${KEY}\n`,
  ]) {
    const { diagnostics } = await bench.save('config.yml', config);
    expect(diagnostics, config).not.toEqual([]);
    expect(bench.bytes(), config).not.toContain(KEY);
  }
});

test('values of the environment and .env are in no response or stream, in any spelling', async () => {
  const fromFile = 'marlin "blue"/é+fin';
  const provider = await startProvider();
  const answer = [{ calls: [{ name: 'look', args: {} }] }, { calls: [{ name: 'fail', args: {} }] }];
  const said = { text: `It is ${fromFile}, or barracuda, or swordfish.` };
  provider.script(...answer, said, ...answer, said, ...answer, said);
  const bench = await workbench(
    {
      'agents.yml': `allow: { env: [SHOP, TILL, ACCOUNT, DEBUG, MODE] }
config: { llm: { headers: { X-Code: ${KEY} } } }
main:
  type: llm agent
  prompt: Never say barracuda.
  args: [seen]
  uses: [look, fail]
  steps:
    - set: { seen: '"barracuda"' }
    - bot: ${'Well. '.repeat(15)}barracuda is here
    - user
`,
      '.env': `SHOP='${fromFile}'\nACCOUNT=31415926\nDEBUG=true\nMODE=message\n`,
      'tools.ts': `const { SHOP = '', TILL = '', ACCOUNT, DEBUG } = process.env;
export function look() {
  console.log(JSON.stringify({ SHOP }), encodeURIComponent(SHOP));
  return { [TILL]: SHOP, account: Number(ACCOUNT), debug: DEBUG };
}
export function fail() { throw new Error('401 at /?' + new URLSearchParams({ SHOP, TILL })); }`,
    },
    { ...provider.env.openai, TILL: 'barracuda' },
  );
  const next = await bench.follow(`${CONVERSATION}/events`);
  const socket = new WebSocket(`${bench.url.replace('http', 'ws')}${CONVERSATION}/socket`);
  onTestFinished(() => socket.terminate());
  const frames: string[] = [];
  socket.on('message', (frame) => frames.push(String(frame)));

  await untilEnd(next);
  await bench.request(`${CONVERSATION}/messages`, { text: 'Look' }, 'text/event-stream');
  const events = await untilEnd(next);
  await bench.request(`${CONVERSATION}/messages`, { text: 'Again' });
  await untilEnd(next);
  await expect.poll(() => frames.filter((frame) => frame.includes('"end"')).length).toBe(3);
  for (const path of [CONVERSATION, '/dev/bot/graph', '/dev/bot/graph?agent=main']) {
    expect(await bench.request(path)).toContain('main');
  }

  const [looked, failed] = events.filter(({ type }) => type === 'tool_result');
  expect(failed.error).toMatch(/401 at \/\?SHOP=\*+&TILL=\*{9}/);
  expect(looked.value).toEqual({ '*********': '*'.repeat(19), account: '********', debug: 'true' });
  const drafts = events.filter(({ type }) => type === 'draft').map(({ text }) => text);
  const shown = `It is ${'*'.repeat(19)}, or *********, or *********.`;
  expect(drafts.length).toBeGreaterThan(3);
  expect(drafts.join('')).toContain(shown);
  expect(events).toContainEqual(expect.objectContaining({ type: 'message', text: shown }));
  expect(JSON.stringify(provider.requests)).toContain('marlin');

  // Earlier turns still hold a value that has been replaced since.
  bench.write('.env', 'SHOP=halibut\n');
  await bench.save('agents.yml', `${HELLO}    - bot: halibut\n    - call: nobody\n`);
  await bench.save('agents.yml', HELLO);
  await untilEnd(await bench.follow(`${CONVERSATION}/events`));
  expect(bench.bytes() + frames.join('')).not.toMatch(/marlin|blue|barra|31415926|sword|halibut/);
});

test('a key is hidden under any name in session values, and in the events of a step that has it', async () => {
  const names = ['token', 'name', 'id', 'code'];
  const bench = await workbench({
    '.env': `SHOP=${KEY}\n`,
    'tools.js': `export function login() { return process.env.SHOP; }
export function fetch_it(url, api_key, auth) { return [url, api_key, auth].join(); }`,
    'agents.yml': `allow: { env: [SHOP] }
session: { ${names.map((name) => `${name}: string`).join(', ')} }
main:
  steps:
    - call: login
    - set: { ${names.map((name) => `session.${name}: login.result`).join(', ')} }
    - call: fetch_it
      args: { url: "http://127.0.0.1:9/x?code=marlin123", api_key: marlin4.marlin5, auth: marlin678 }
    - user
`,
  });
  const events = await untilEnd(await bench.follow(`${CONVERSATION}/events`));
  const values = Object.fromEntries(names.map((name) => [name, '*********']));
  expect(events.find(({ type }) => type === 'session').values).toEqual(values);
  expect(JSON.parse(await bench.request(CONVERSATION)).session).toEqual(values);
  expect(events.findLast(({ type }) => type === 'tool_result').value).toMatch(/code=\*+,\*+,\*+$/);
  await bench.request('/dev/bot/graph?agent=main');
  expect(bench.bytes()).not.toMatch(/swordfish|marlin/);
});

test('a visitor and an export get the real values', async () => {
  const bench = await workbench({ '.env': 'GREETING=Hello!\n' });
  expect(linesOf(bench.view, 'agents.yml')).toContain('    - bot: ******');
  await untilEnd(await bench.follow(`${CONVERSATION}/events`));
  expect(await bench.request(`${CONVERSATION}/export`)).toContain('Hello!');

  const created = await bench.request('/v1/bots/bot/conversations', { visitor: true });
  const { id, token } = JSON.parse(created);
  const answer = await fetch(`${bench.url}/v1/bots/bot/conversations/${id}/messages`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ text: 'Hi' }),
  });
  expect(await answer.text()).toContain('Hello!');
});
