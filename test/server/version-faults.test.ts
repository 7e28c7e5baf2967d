import { createHash } from 'node:crypto';
import { renameSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { serve } from '../support/serve.ts';
import { bytesOfStore } from './vault-bot.ts';
import { env, operate } from './versions-bank.ts';

const RESTARTED = 'I was updated just now, so we need to start that again.';
const flow = (tag: string) => ({
  'agents.yml': `main:\n  steps: [bot: Hi., user, bot: Version ${tag}.]\n`,
});

test("a deployed bot's store has no plain digest of a hidden answer", async () => {
  const folder = folderWith();
  const { url } = await serve([], { env: { ...env, TROUPE_STORE: join(folder, 'store.db') } });
  const { deploy, call } = operate(url, 'vault');
  await deploy({
    'agents.yml':
      'main:\n  type: flow agent\n  args: [pin: { sensitive: true }]\n  steps: [{ ask: pin, text: PIN? }, bot: Open., user]\n',
  });
  const messages: { role: string; content: string }[] = [];
  const say = async (content: string) => {
    messages.push({ role: 'user', content });
    const { body } = await call('POST', '/v1/chat/completions', { model: 'vault', messages });
    messages.push(body.choices[0].message);
    return messages.at(-1)?.content;
  };
  await say('Hello');
  // The task that asks outlives the version that hides it.
  await deploy(flow('two'));
  expect(await say('90817263')).toBe('Open.');
  const guess = createHash('sha256').update(JSON.stringify([['user', '90817263', []]]));
  const stored = bytesOfStore(folder);
  for (const trace of ['90817263', guess.digest('base64url')])
    expect(stored.includes(trace), trace).toBe(false);
}, 60_000);

test.for([
  'main: { type: llm agent, prompt: PROMPT }',
  'main: { steps: [call: help] }\nhelp: { type: llm agent, prompt: PROMPT }',
])(
  'an llm agent that has answered gets the newest prompt: %s',
  { timeout: 60_000 },
  async (yaml) => {
    const provider = await startProvider();
    const { url } = await serve([], { env: { ...env, ...provider.env.openai } });
    const { deploy, call, B, versions, lastVersion } = operate(url, 'shop');
    const promptFor = async (reply: string) => {
      provider.script(reply);
      const { body } = await call('POST', `${B}/ann/messages`, { text: 'Tell me more' });
      expect(body.messages).toMatchObject([{ text: reply }]);
      return /Be (terse|kind)/.exec(JSON.stringify(provider.requests.at(-1)))?.[1];
    };
    const first = await deploy({ 'agents.yml': yaml.replace('PROMPT', 'Be terse') });
    await call('POST', B, { id: 'ann' });
    await promptFor('Which order?');
    await deploy({ 'agents.yml': yaml.replace('PROMPT', 'Be kind') });
    expect(await promptFor('It is late.')).toBe('terse');
    expect(await lastVersion('ann')).toBe(first);
    expect(await versions()).toMatchObject([{ conversations: 0 }, { conversations: 0 }]);
    expect(await promptFor('Sorry.')).toBe('kind');
  },
);

test('an llm agent that has answered is no way past a new opening step', async () => {
  const provider = await startProvider();
  const { url } = await serve([], { env: { ...env, ...provider.env.openai } });
  const { deploy, say } = operate(url, 'shop');
  const shop = (steps: string) => ({
    'agents.yml': `desk: { type: ensemble agent, steps: [call: welcome], contains: [help] }
welcome: { type: flow agent, args: [pin: integer], steps: [${steps}bot: Welcome.] }
help: { type: llm agent, prompt: Help., description: Helps., examples: [My balance] }`,
  });
  provider.respond(() => 'It is 5.');
  await deploy(shop(''));
  expect(await say('ann', 'My balance')).toBe('It is 5.');
  await deploy(shop('{ ask: pin, text: PIN? }, '));
  expect(await say('ann', 'And my savings')).toBe(`${RESTARTED} PIN?`);
  // The first request has been answered, and is not made again.
  expect(await say('ann', '4321')).toBe('Welcome.');
}, 60_000);

test('a task starts again if its version fails to open', async () => {
  const home = folderWith();
  const { deploy, say } = operate((await serve([], { env: { ...env, TROUPE_HOME: home } })).url);
  const asking = (tag: string) => ({
    'agents.yml': `main:\n  steps: [user, bot: Name?, user, bot: Version ${tag}.]\n`,
  });
  await deploy(asking('one'));
  expect(await say('bo', 'Hello')).toBe('Name?');
  await deploy(asking('two'));
  const unpacked = join(home, 'deployed/v1/unpacked');
  // Moved in one step, since the server is still deleting the first version's files in it.
  renameSync(unpacked, `${unpacked}.gone`);
  writeFileSync(unpacked, '');
  expect(await say('bo', 'Bo')).toContain(RESTARTED);
});

test('a server that refuses the current version does not answer on an older one', async () => {
  const shared = { ...env, TROUPE_STORE: join(folderWith(), 'store.db'), BRAND: 'bank' };
  const servers = await Promise.all([
    serve([], { env: shared, args: ['--grant', 'env=BRAND'] }),
    serve([], { env: shared }),
  ]);
  const [granted, other] = [operate(servers[0].url), operate(servers[1].url)];
  await other.deploy(flow('one'));
  await granted.deploy({ ...flow('two'), 'config.yml': 'bot_name: ${env.BRAND}\n' });
  await other.versions();
  expect((await other.call('POST', other.B, { id: 'ann' })).body).toMatchObject({
    error: { code: 'unknown_bot' },
  });
  await granted.call('POST', '/v1/bots/bank/rollback');
  await other.versions();
  expect(await other.say('ann', 'Hello')).toBe('Version one.');
}, 60_000);

test('a folder is packed without keys and what a URL names, and a huge file is named', async () => {
  const cwd = folderWith({
    'agents.yml': 'main:\n  steps: [call: stock]\n',
    'tools.py':
      'def stock():\n    return ["credentials.json", "tls.pem", "stock.db", "https://example.com/customers/"]\n',
    ...Object.fromEntries(
      ['credentials.json', 'tls.pem', 'stock.db', 'customers/all.csv'].map((name) => [name, '']),
    ),
  });
  const pack = () => troupe(['deploy', '.', '--dry-run'], { cwd });
  expect(await pack()).toMatchObject({
    stdout: 'agents.yml\nstock.db\ntools.py\n',
    stderr: expect.stringContaining('credentials.json'),
  });
  truncateSync(join(cwd, 'stock.db'), 3 * 1024 ** 3);
  expect((await pack()).stderr).toContain('The largest is stock.db, with 3072 MB.');
});
