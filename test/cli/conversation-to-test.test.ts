import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { clientOf } from '../server/native/client.ts';
import { PIN, VAULT_FILES } from '../server/vault-bot.ts';
import { eventually } from '../store/stores.ts';
import { troupe } from '../support/cli.ts';
import { DESK } from '../support/desk.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { serve } from '../support/serve.ts';

const B = '/v1/bots/shop/conversations';
const CARD = '4539 1488 0343 6467';

async function serveShop(files: Record<string, string>, env = {}) {
  const cwd = folderWith({ ...files, 'config.yml': 'bot_name: shop' });
  const store = join(folderWith(), 'store.db');
  const { url } = await serve(cwd, { env: { ...env, TROUPE_STORE: store } });
  const { call } = clientOf(url);
  await call('POST', B, { id: 'c', start: true });
  return {
    cwd,
    call,
    async say(...texts: string[]) {
      for (const text of texts) await call('POST', `${B}/c/messages`, { text });
    },
    run: (...args: string[]) => troupe(args, { cwd, env: { TROUPE_STORE: store } }),
    /** Saves the route's test beside the bot. */
    async download() {
      const yaml = await (await fetch(`${url}${B}/c/test`)).text();
      writeFileSync(join(cwd, 'saved.test.yml'), yaml);
      return yaml;
    },
  };
}

const PASSED = { status: 0, stdout: expect.stringContaining('1 passed') };

test('a test of a stored conversation has made-up secrets, and catches a change', async () => {
  const agents = `redact: [card]\n${VAULT_FILES['agents.yml']}`;
  const { cwd, call, say, run, download } = await serveShop({
    ...VAULT_FILES,
    'agents.yml': agents,
  });
  await say('who');
  await call('PATCH', `${B}/c`, { session: { customer_id: 'ana', tier: 'gold' } });
  await say('be rude', `unlock ${CARD}`, 'no idea', PIN, 'cash', 'balance');
  const yaml = await download();
  expect(yaml).not.toMatch(new RegExp(`^#|rude|${PIN}|${CARD}`));
  expect(yaml).toMatch(/user: unlock [\d ]{13,}\n/);
  expect(parse(yaml).tests[0].turns.slice(-3)).toMatchObject([
    { user: expect.stringMatching(/^\d{8}$/), says: 'Unlocked.' },
    { calls: 'withdraw', outcome: { cash: 'completed' } },
    { says: 'The balance of ana is 5.' },
  ]);
  expect(await run('test')).toMatchObject(PASSED);

  writeFileSync(join(cwd, 'agents.yml'), agents.replace('- call: withdraw', '- bot: No cash.'));
  const [failed, shortened] = await Promise.all([
    run('test', 'saved.test.yml'),
    run('conversations', 'test', '.', 'c'),
  ]);
  expect(failed.status).toBe(1);
  expect(shortened.stderr).toContain('stops early: the bot now goes another way in turn 8.');
  expect(readFileSync(join(cwd, 'c.test.yml'), 'utf8')).toMatch(/^# The test stops early/);
  expect(await run('test', 'c.test.yml')).toMatchObject(PASSED);
});

test('people, events and time limits become moves', async () => {
  const agents = DESK['agents.yml'].replace('after: 1d', 'after: 1s');
  const { call, say, run, download } = await serveShop({ ...DESK, 'agents.yml': agents });
  await say('buy', '7', '/click: Yes');
  await call('POST', `${B}/c/events`, { name: 'paid', args: { order: 7, amount: 9 } });
  await eventually(async () => (await call('GET', `${B}/c`)).body.preview).toBe('How was order 7?');
  await say('I want to talk to a person', 'Hello?');
  await call('POST', `${B}/c/replies`, { author: 'Sam', text: 'Here.' });
  await call('POST', `${B}/c/take`, { author: 'Kim' });
  await call('POST', `${B}/c/release`, {});
  const yaml = await download();
  expect(yaml).not.toMatch(/^#|Kim/);
  expect(parse(yaml).tests[0].turns.slice(-7)).toMatchObject([
    { click: 'Yes', calls: { charge: { order: 7 } } },
    { says: 'Got 9.' },
    { says: 'How was order 7?' },
    { escalated: 'support' },
    { user: 'Hello?', says: [] },
    { says: [] },
    { says: 'Bye from Sam.' },
  ]);
  expect(await run('test')).toMatchObject(PASSED);
});

test("a model's answers become the script, and its tokens are reported", async () => {
  const provider = await startProvider();
  const files = {
    'agents.yml': `
main: { steps: [call: desk] }
desk: { type: ensemble agent, contains: [orders, refund] }
orders: { type: llm agent, description: Tracks orders., prompt: Help., uses: [track] }
refund: { type: flow agent, description: Refunds an order., steps: [bot: Refunded.] }`,
    'tools.js': 'export function track(order) { console.log("Looking"); return Math.random(); }',
  };
  const { call, say, run, download } = await serveShop(files, provider.env.openai);
  provider.script(
    JSON.stringify({ intent: 'route', agents: ['orders'], reply: '' }),
    { calls: [{ name: 'track', args: { order: 7 } }] },
    'It is late.',
  );
  await say('Where has number 7 got to?');
  const yaml = await download();
  expect(parse(yaml).tests[0].turns.at(-1)).toMatchObject({
    model: [{ answer: { agents: ['orders'] } }, { calls: { track: { order: 7 } } }, 'It is late.'],
    says: 'It is late.',
  });
  expect(await run('test')).toMatchObject(PASSED);
  expect(provider.requests).toHaveLength(3);

  const { turns } = (await call('GET', `${B}/c/export`)).body;
  const report = (await call('GET', '/v1/bots/shop/report')).body;
  expect(report.tokens.input).toBeGreaterThan(0);
  expect(report.tokens).toEqual(turns.at(-1).events.at(-1).tokens);
  await call('POST', B, { id: 'empty' });
  expect((await call('GET', `${B}/empty/test`)).body.error.message).toContain('has had no turn');
});

test("a failure in a terminal chat's opening is kept", async () => {
  const cwd = folderWith({
    'agents.yml': 'crash: { type: flow agent, steps: [call: boom] }',
    'tools.js': 'export function boom() { throw new Error("down"); }',
  });
  const options = { cwd, env: { TROUPE_STORE: join(cwd, 'store.db') }, input: '' };
  await troupe(['chat', '.', '--conversation', 'c'], options);
  const { stdout } = await troupe(['conversations', 'test', '.', 'c', '--print'], options);
  expect(parse(stdout).tests).toMatchObject([
    {
      tools: { boom: { fails: expect.stringContaining('down') } },
      turns: [{ calls: 'boom', outcome: { crash: 'failed' } }],
    },
  ]);
});
