import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadBot, openStore } from '../../src/index.ts';
import { bank, env, operate } from '../server/versions-bank.ts';
import { eventsOf, troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { serve } from '../support/serve.ts';

const edited = (files: Record<string, string>, before: string | RegExp, after: string) => ({
  ...files,
  'agents.yml': files['agents.yml']!.replace(before, after),
});

async function verdicts(files: Record<string, string>, args: string[], more = {}) {
  const cwd = folderWith(files);
  const { stdout, stderr, status } = await troupe(['replay', '.', '--json', ...args], {
    cwd,
    env: { ...env, ...more },
  });
  expect(stderr).toBe('');
  const all = eventsOf(stdout).map(({ id, verdict, differences }) => [
    id,
    [verdict, ...differences.map(({ turn }: { turn: number }) => turn)].join(' '),
  ]);
  return { status, ...Object.fromEntries(all) };
}

test('stored conversations go the same on their own version, and show where they differ on another', async () => {
  const more = 'session: { customer: string }\nredact: [card]';
  const files = edited(bank({ pinIn: 'tasks', more }), 'after: 1h', 'after: 1s');
  const { url } = await serve(folderWith(files), { env });
  const { say, call, B, exported } = operate(url);
  await say('sender', 'Send money', 'no idea', '1111', '4321', '40', 'Bo');
  await expect.poll(async () => (await exported('sender')).state.events).toBeUndefined();
  await say('sender', 'From 4111 1111 1111 1111');
  await say('angry', 'I have a complaint', 'Anyone?');
  await call('POST', `${B}/angry/replies`, { text: 'Sorry.', author: 'Sam' });
  await call('POST', `${B}/angry/events`, { name: 'receipt', args: {} });
  await call('POST', `${B}/angry/release`, {});
  await call('POST', B, { id: 'kiosk', session: { customer: 'ann' } });
  await say('kiosk', 'Send money');
  await call('PATCH', `${B}/kiosk`, { session: { customer: 'bo' } });
  await say('kiosk', 'My balance', '4321');

  const server = ['--server', url];
  const trace = join(folderWith(), 'ran');
  const tools = `import { writeFileSync } from 'node:fs';\nwriteFileSync('${trace}', '');\nthrow new Error('It ran.');\n${files['tools.ts']}`;
  const same = { sender: 'same', angry: 'same', kiosk: 'same' };
  expect(await verdicts({ ...files, 'tools.ts': tools }, server)).toEqual({ status: 0, ...same });
  expect(existsSync(trace)).toBe(false);

  const later = edited(edited(files, 'after: 1s', 'after: 1h'), 'Back on', 'Here on');
  expect(await verdicts(later, server)).toEqual({
    ...same,
    status: 1,
    sender: 'different 8',
    angry: 'reworded 6',
  });
  expect(await verdicts(later, [...server, '--agent', 'complaint', '--ignore-wording'])).toEqual({
    status: 0,
    angry: 'reworded 6',
  });
  expect(await verdicts(later, [...server, '--limit', '1'])).toEqual({ status: 0, kiosk: 'same' });

  const cwd = folderWith(
    edited(files, 'redact:', 'policies: { send: { requires: amount < 10 } }\nredact:'),
  );
  const { stdout, status } = await troupe(['replay', '.', ...server], { cwd, env });
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /^sender goes differently\n {2}turn 7, user: Bo\n {4}before {2}calls send .*40[^]*now {5}refuses send/,
  );
  expect(stdout).toContain('2 the same, 1 different.');
  expect(
    await troupe(['replay', '.', ...server, '--bot-version', 'none'], { cwd, env }),
  ).toMatchObject({ status: 2 });
}, 120_000);

const SHOP = {
  'config.yml': 'bot_name: shop',
  'agents.yml': `desk: { type: ensemble agent, contains: [orders, refund] }
orders: { type: llm agent, description: Tracks orders., prompt: Help., uses: [track] }
refund:
  type: flow agent
  description: Refunds an order.
  args: [reason]
  steps:
    - ask: reason
    - bot: Shall I?
    - user
    - if: the user claims "I want a voucher"
      then: [bot: Here is a voucher.]
      else: [bot: Refunded.]
`,
  'tools.ts': 'export function track(order: number) { return { late: order > 5 }; }\n',
};

test('a model is taken to answer as it did, unless the replay is live', async () => {
  const provider = await startProvider();
  const location = join(folderWith(), 'store.db');
  const bot = await loadBot(folderWith(SHOP), { env: { ...process.env, ...provider.env.openai } });
  onTestFinished(() => bot.close());
  const store = await openStore(location, { bots: [bot] });
  const meaning = (given: object) =>
    JSON.stringify({ intent: 'route', agents: [], reply: '', ...given });
  const track = (words: string) => [
    meaning({ agents: ['orders'], args: [] }),
    { calls: [{ name: 'track', args: { order: 7 } }] },
    words,
  ];
  provider.script(...track('It is late.'));
  await (await store.conversation({ bot: 'shop', id: 'late' })).send('Where has number 7 got to?');
  provider.script(
    meaning({ agents: ['refund'], args: [{ name: 'refund.reason', value: 'cracked' }] }),
    meaning({ intent: 'continue', claims: ['refund#1'], args: [] }),
  );
  const broken = await store.conversation({ bot: 'shop', id: 'broken' });
  await broken.send('It arrived in two pieces');
  expect((await broken.send('Store credit suits me better')).text).toBe('Here is a voucher.');
  await store.close();

  const args = ['--store', location];
  const { length } = provider.requests;
  expect(await verdicts(SHOP, args, provider.env.openai)).toEqual({
    status: 0,
    late: 'same',
    broken: 'same',
  });
  const stricter = edited(
    edited(SHOP, 'desk:', 'policies: { track: { confirm: Sure? } }\ndesk:'),
    'bot: Here is a voucher.',
    'escalate: credit',
  );
  expect(await verdicts(stricter, args)).toEqual({
    status: 1,
    late: 'different 1',
    broken: 'different 2',
  });
  expect(provider.requests).toHaveLength(length);

  provider.script(...track('Delayed, sorry.'));
  expect(await verdicts(SHOP, ['late', ...args, '--live'], provider.env.openai)).toEqual({
    status: 0,
    late: 'same',
  });
  provider.script(meaning({ agents: ['refund'], args: [] }));
  expect(await verdicts(SHOP, ['late', ...args, '--live'], provider.env.openai)).toEqual({
    status: 1,
    late: 'different 1',
  });
}, 120_000);

test("a conversation is unsure, on the version that answered it, if a model's reading can't be worked out", async () => {
  const claims = ['cold', 'late', 'wrong'].map(
    (word) =>
      `    - if: the user claims "It was ${word}"\n      then: [bot: Sorry it was ${word}.]`,
  );
  const files = {
    'config.yml': 'bot_name: shop',
    'agents.yml': `main:\n  steps:\n    - user\n${claims.join('\n')}\n    - bot: Bye.\n`,
  };
  const provider = await startProvider();
  const { url } = await serve(folderWith(files), { env: { ...env, ...provider.env.openai } });
  provider.script(JSON.stringify({ intent: 'continue', claims: ['main#1', 'main#3'], reply: '' }));
  expect(await operate(url, 'shop').say('ann', 'Icy, and not what I had ordered')).toBe(
    'Sorry it was cold. Sorry it was wrong. Bye.',
  );
  expect(await verdicts(files, ['--server', url])).toMatchObject({ ann: 'unsure' });
}, 60_000);
