import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test, vi } from 'vitest';
import { startCollector } from '../server/ops/collector.ts';
import { ENGINES, execute, postgres, select } from '../store/stores.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { serve } from '../support/serve.ts';

const PASSWORD = 'tr0ub4dor&3';
const SECRETS = /tr0ub4dor|4111 ?1111 ?1111 ?1111/;
/** An ordinary value, which shows that the search can find what is there. */
const ORDINARY = /Zebedee/;

const FILES = {
  'shop/agents.yml': `
redact: [card]
log_in:
  type: flow agent
  description: Log in.
  examples: [log in]
  args: [password: { sensitive: true }]
  steps:
    - { ask: password, text: Password? }
    - call: check_password
    - bot: \${check_password.result}
chat: { type: llm agent, description: Talk., examples: [talk], prompt: Help., uses: [charge] }
shop: { type: ensemble agent, contains: [log_in, chat] }
`,
  'shop/tools.py': `
import os, time

def check_password(password: str):
    """@idempotent"""
    print("checking", password)
    open("started", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.05)
    return f"{password} has {len(password)} characters."

def charge(card: str):
    raise ValueError(f"{card} ends in {card[-2:]}, and was declined")
`,
};

function bytesUnder(cwd: string) {
  const paths = globSync('**', { cwd, absolute: true, dot: true });
  return paths.map((path) => (existsSync(path) ? readFileSync(path, 'latin1') : ''));
}

test.for(ENGINES)(
  'a secret is in no byte that a server on %s wrote or sent, through a kill in its turn',
  { timeout: 120_000 },
  async (engine, context) => {
    const [provider, collector] = [await startProvider(), await startCollector()];
    const cwd = folderWith(FILES);
    const cluster = engine === 'postgres' ? await postgres(context) : undefined;
    const store = (await cluster?.database()) ?? join(cwd, 'store.db');
    const options = {
      cwd,
      args: ['--model', 'openai/stand-in', '--store', store, '--data', 'data'],
      env: {
        ...provider.env.openai,
        ...collector.env,
        OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true',
        TROUPE_HOME: join(cwd, 'home'),
        TROUPE_LEASE_MS: '1000',
      },
    };
    const first = await serve('shop', options);
    let { url } = first;
    const answers: string[] = [];
    async function call(path: string, body?: object) {
      const headers = { 'content-type': 'application/json' };
      const post = body && { method: 'POST', headers, body: JSON.stringify(body) };
      const response = await fetch(`${url}/v1/bots/shop/conversations${path}`, post);
      answers.push(await response.text());
      return JSON.parse(answers.at(-1)!);
    }
    const say = async (id: string, text: string) =>
      (await call('/c/messages', { id, text })).messages;

    await call('', { id: 'c' });
    await say('1', 'log in');
    await call('/c/messages?wait=false', { id: '2', text: PASSWORD });
    await vi.waitUntil(() => existsSync(join(cwd, 'data/started')), { timeout: 30_000 });
    await call('/c/export');
    first.process.kill('SIGKILL');
    await once(first.process, 'exit');
    const atTheKill = bytesUnder(cwd);

    writeFileSync(join(cwd, 'data/go'), '');
    const second = await serve('shop', options);
    url = second.url;
    expect(await say('2', PASSWORD)).toEqual([
      { text: '[password] has 11 characters.', literal: [[0, 29]] },
    ]);
    provider.script(
      'Yes?',
      { calls: [{ name: 'charge', args: { card: '[card1]' } }] },
      'Declined.',
    );
    await say('3', 'talk');
    await say('4', 'I am Zebedee. Charge 4111 1111 1111 1111');
    expect(provider.requests.at(-1)!.messages.at(-1)!.text).toContain('[card1] ends in 11');
    await call('/c');
    await call('/c/export');
    // Before the server stops, while SQLite's log is still there.
    if (cluster) await execute(store, 'CHECKPOINT');
    const stored = bytesUnder(cluster?.folder ?? cwd);
    await second.stop();

    const places = {
      stored: [...atTheKill, ...stored, ...bytesUnder(cwd)],
      answers,
      requests: provider.requests.map(({ body }) => JSON.stringify(body)),
      traces: [collector.sent()],
      logs: [first, second].flatMap(({ output }) => [output.stdout, output.stderr]),
    };
    const holding = (pattern: RegExp) =>
      Object.entries(places).flatMap(([name, texts]) =>
        texts.some((text) => pattern.test(text)) ? name : [],
      );
    expect(holding(SECRETS)).toEqual([]);
    expect(holding(ORDINARY)).toEqual(['stored', 'answers', 'requests', 'traces']);
    const messages = await select(store, 'SELECT message FROM troupe_turns');
    expect(JSON.stringify(messages)).not.toContain('sealed');
  },
);
