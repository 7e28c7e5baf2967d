import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, type TestContext } from 'vitest';
import { restore } from '../release/store.ts';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { INITDB, startPostgres } from '../support/postgres.ts';
import { serve } from '../support/serve.ts';
import { zipOf } from '../support/zip.ts';
import { bank, env, operate } from './versions-bank.ts';

const RESTARTED = 'I was updated just now, so we need to start that again.';

async function postgresFor(context: TestContext) {
  needs(context, INITDB);
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  return postgres;
}

test.for(['SQLite', 'PostgreSQL'])(
  'on %s, a task ends on its version through a deploy, a kill and a rollback',
  { timeout: 120_000 },
  async (kind, context) => {
    needs(context, 'bwrap');
    const postgres = kind === 'PostgreSQL' ? await postgresFor(context) : undefined;
    const store = postgres?.url ?? join(folderWith(), 'store.db');
    const start = () => serve([], { env: { ...env, TROUPE_STORE: store } });
    const [first, second] = await Promise.all([start(), start()]);
    const [one, two] = [operate(first.url), operate(second.url)];
    const v1 = await one.deploy(bank());
    expect(await one.say('ann', 'Send money')).toBe('How much?');

    const deployed = await one.run('deploy', folderWith(bank({ tag: 'two', pinIn: 'tasks' })));
    const [, v2] = new RegExp(`^Deployed bank (\\w+), from ${v1}`).exec(deployed.stdout)!;
    expect(await one.say('ann', '40')).toBe('To whom?');
    expect(await one.lastVersion('ann')).toBe(v1);
    expect(await two.versions()).toMatchObject([
      { version: v2, current: true, conversations: 0 },
      { version: v1, current: false, previous: true, conversations: 1 },
    ]);
    first.process.kill('SIGKILL');
    await once(first.process, 'exit');

    // A digression is a new task.
    expect(await two.say('ann', 'My balance')).toBe('Your PIN?');
    expect(await two.lastVersion('ann')).toBe(v2);
    expect(await two.say('ann', '4321')).toBe('Balance by two. To whom?');
    expect(await two.say('ann', 'Bo')).toBe('Sent 40 to Bo by one. Any note?');
    expect(await two.say('ann', 'Rent')).toBe('Noted.');
    expect(await two.lastVersion('ann')).toBe(v1);
    await expect
      .poll(() => second.logs)
      .toContainEqual(expect.objectContaining({ msg: 'earlier version closed', version: v1 }));
    expect(await two.say('ann', 'Send money')).toBe('Your PIN?');

    expect((await two.run('rollback', 'bank')).stdout).toContain(`bank ${v1}, from ${v2}.`);
    const three = operate((await start()).url);
    expect(await three.say('ann', '4321')).toBe('How much?');
    expect(await three.say('ann', '5', 'Cy')).toBe('Sent 5 to Cy by two. Any note?');
    expect(
      JSON.stringify(
        (await three.exported('ann')).turns.map(
          ({ message }: { message: { input: object } }) => message.input,
        ),
      ),
    ).not.toContain('4321');
    expect(await three.say('bo', 'My balance')).toBe('Balance by one.');
    expect((await three.run('versions', 'bank')).stdout).toMatch(
      new RegExp(`${v2} .* 1 conversation with an open task\n${v1}  current`),
    );
    expect(await three.run('rollback', 'bank')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no earlier version'),
    });
  },
);

test('no task starts before an opening step that a deploy has added', async (context) => {
  needs(context, 'bwrap');
  const { say, deploy } = operate((await serve([], { env })).url);
  await deploy(bank());
  await say('idle', 'My balance');
  await say('busy', 'Send money');
  await say('queued', 'Send money and then my balance');
  await say('stopped', 'Send money');
  await deploy(bank({ tag: 'two', pinIn: 'opening' }));

  expect(await say('idle', 'My balance')).toBe(`${RESTARTED} Your PIN?`);
  expect(await say('idle', '4321', 'My balance')).toBe('Balance by two.');
  expect(await say('busy', 'My balance')).not.toContain('Balance');
  for (const id of ['busy', 'queued']) {
    expect(await say(id, '40', 'Bo')).toBe('Sent 40 to Bo by one. Any note?');
    expect(await say(id, 'Rent')).toBe('Noted. Your PIN?');
    expect(await say(id, '4321')).toBe('Welcome. Balance by two.');
  }

  expect(await say('stopped', '40')).toBe('To whom?');
  await deploy(bank({ tag: 'two', pinIn: 'opening' }), '?restart=true');
  expect(await say('stopped', 'Bo')).toBe(`${RESTARTED} Your PIN?`);
  expect(await say('stopped', '4321')).toBe('Welcome. How much?');
}, 60_000);

test('--restart repeats no effect, and loses no escalation, event or reminder', async (context) => {
  needs(context, 'bwrap');
  const { say, deploy, run, call, B, exported } = operate((await serve([], { env })).url);
  await deploy(bank());
  await say('asking', 'Send money', '40');
  await say('sent', 'Send money', '40', 'Bo');
  for (const id of ['kept', 'ended']) {
    await say(id, 'I have a complaint');
    await call('POST', `${B}/${id}/events`, { name: 'receipt', args: {} });
  }
  const release = async (id: string) =>
    (await call('POST', `${B}/${id}/release`, {})).body.messages.map(
      ({ text }: { text: string }) => text,
    );

  const second = await deploy(bank({ tag: 'two' }));
  expect(await release('kept')).toEqual(['Receipt by two.', 'Back on one.']);
  expect(await say('asking', 'My balance')).toBe('Balance by two. To whom?');
  const { body } = await call('GET', `${B}?agent=balance&version=${second}`);
  expect(body.conversations).toMatchObject([{ id: 'asking' }]);

  const cwd = folderWith({ 'new.zip': zipOf(bank({ tag: 'three', pinIn: 'tasks' })) });
  expect((await run('deploy', join(cwd, 'new.zip'), '--restart')).status).toBe(0);
  expect(await say('asking', 'Bo')).toBe(`${RESTARTED} Your PIN?`);
  expect(await say('asking', '4321')).toBe('To whom?');
  expect(await say('sent', 'Rent')).toMatch(/can't go on with that.*send/);
  expect((await exported('sent')).state.events).toMatchObject([{ name: 'receipt' }]);
  expect(await say('ended', 'Hello?')).toBe('');
  expect(await release('ended')).toEqual([
    expect.stringContaining("can't go on"),
    'Receipt by three.',
  ]);
}, 60_000);

test('an earlier task is under the newest rules, or starts again', async (context) => {
  needs(context, 'bwrap');
  const { say, deploy, exported } = operate((await serve([], { env })).url);
  const ids = ['large', 'small', 'screened', 'hidden', 'guarded', 'renamed'];
  await deploy(bank());
  for (const id of ids) await say(id, 'Send money');
  const edited = (more: string, edit = (text: string) => text) => {
    const files = Object.entries(bank({ tag: 'two', more }));
    return Object.fromEntries(files.map(([name, text]) => [name, edit(text)]));
  };

  const policy =
    'policies: { send: { requires: amount <= 100, otherwise: Too much., confirm: Sure? } }';
  await deploy(edited(`${policy}\nredact: [card]\nguardrails: { input: [screen] }`));
  expect(await say('large', '400', 'Bo')).toBe('Too much.');
  expect(await say('small', '40', 'Bo')).toContain('Sure?');
  expect(await say('small', 'yes')).toBe('Sent 40 to Bo by one. Any note?');
  await say('small', 'From 4111 1111 1111 1111');
  expect(JSON.stringify(await exported('small'))).not.toContain('4111 1111');
  expect(await say('screened', '40', 'Mallory')).not.toMatch(/Sure\?|Sent/);

  await deploy(
    edited('', (text) => text.replace('number, payee]', 'number, payee: { sensitive: true }]')),
  );
  expect(await say('hidden', '40', 'Zebedee')).toBe('Sent 40 to [payee] by one. Any note?');
  expect(JSON.stringify(await exported('hidden'))).not.toContain('Zebedee');

  const guard = '[Send money]\n  requires: session.ok == True\n  otherwise: Sign in first, please.';
  await deploy(edited('session: { ok: boolean }', (text) => text.replace('[Send money]', guard)));
  expect(await say('guarded', '40')).toBe('Sign in first, please.');

  await deploy(edited(policy, (text) => text.replace(/\bsend\b/g, 'pay')));
  expect(await say('renamed', '400')).toBe(`${RESTARTED} How much?`);
  expect(await say('renamed', '400', 'Bo')).toBe('Too much.');
}, 60_000);

test('the store keeps ten versions, and those that are needed', async () => {
  const { say, versions, call, ...shop } = operate((await serve([], { env })).url, 'shop');
  const deploy = (count: number) =>
    shop.deploy({ 'agents.yml': `main:\n  steps: [bot: Hi, user, bot: Version ${count}.]\n` });
  const rollBack = (body?: object) => call('POST', '/v1/bots/shop/rollback', body);
  const all = [await deploy(0)];
  await say('ann');
  for (let count = 1; count <= 12; count += 1) all.push(await deploy(count));
  const kept = (await versions()).map(({ version }: { version: string }) => version);
  expect(kept).toEqual([...all.slice(3).reverse(), all[0]]);
  expect(await say('ann', 'Hi')).toBe('Version 0.');

  expect((await rollBack({ version: all[1] })).body.error.code).toBe('unknown_version');
  await rollBack();
  await rollBack();
  expect(await say('bo', 'Hi')).toBe('Version 10.');
  await shop.run('rollback', 'shop', all[0]!, '--restart');
  await deploy(13);
  await rollBack();
  expect(await say('cy', 'Hi')).toBe('Version 0.');
}, 60_000);

test('a folder is packed without what its bot does not use', async () => {
  const outside = folderWith({ 'private.md': 'Private.' });
  const cwd = folderWith({
    'agents.yml':
      'main:\n  steps: [call: stock, call: help]\nhelp: { type: kb agent, sources: [docs] }\n',
    'tools.py':
      'import helper\n\ndef stock(id: str = "1"):\n    return [open("prices.csv"), open(f"items/{id}.json")]\n',
    ...Object.fromEntries(
      'helper.py prices.csv items/1.json docs/hours.md docs/.draft.md .env .git/config node_modules/x/index.js customers.csv backup.zip bot.test.yml'
        .split(' ')
        .map((name) => [name, '']),
    ),
  });
  symlinkSync(join(outside, 'private.md'), join(cwd, 'docs/linked.md'));
  const pack = (...flags: string[]) => troupe(['deploy', '.', '--dry-run', ...flags], { cwd });

  const { stdout, stderr } = await pack();
  expect(stdout).toBe('agents.yml\ndocs/hours.md\nhelper.py\nitems/1.json\nprices.csv\ntools.py\n');
  expect(stderr).toContain('.env, backup.zip, customers.csv');
  expect((await pack('--include', '.env')).stdout).toContain('.env\n');
  expect((await pack('--include', 'docs/*')).stderr).toContain("outside the bot's folder");
  expect(await troupe(['deploy', '.'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('TROUPE_ADMIN_TOKEN'),
  });
});

test.for(['SQLite', 'PostgreSQL'])(
  "on %s, a release's deployment is its bot's first version",
  { timeout: 60_000 },
  async (kind, context) => {
    const postgres = kind === 'PostgreSQL' ? await postgresFor(context) : undefined;
    const store = await restore('test/release/fixtures/0.1.0', folderWith(), postgres);
    const { url } = await serve([], { env: { ...env, TROUPE_STORE: store } });
    const { deploy, versions, call } = operate(url, 'deployed');
    const chat = async (sender: string) =>
      (await call('POST', '/v1/chat', { sender, message: 'Hi' }, { bot_name: 'deployed' })).body;

    await deploy({ 'agents.yml': 'main:\n  steps: [bot: New.]\n' });
    const [, first] = await versions();
    expect(first).toMatchObject({ previous: true, conversations: 1 });
    expect(await chat('bo')).toEqual([{ text: 'Second.' }]);
    expect(await chat('bo')).toEqual([{ text: 'New.' }]);
    await call('POST', '/v1/bots/deployed/rollback');
    expect(await chat('cy')).toEqual([{ text: 'First.' }]);
    const yaml = 'main:\n  steps:\n    - user\n    - bot: First.\n    - user\n    - bot: Second.\n';
    expect(await deploy({ 'agents.yml': yaml })).toBe(first.version);
  },
);

test('an earlier task has its own modules and translations, and the newest data', async (context) => {
  needs(context, 'bwrap', 'python3');
  const { deploy, call, B } = operate((await serve([], { env })).url, 'shop');
  const shop = (tag: string) => ({
    'agents.yml': `languages: [en, de]
main:
  type: flow agent
  args: [size]
  steps: [{ ask: size, text: Size ${tag}?, buttons: [Large] }, call: price, bot: "\${size} \${price.result}"]
`,
    'locales/de.yml': `Size ${tag}?: Größe ${tag}?\nLarge: Groß ${tag}\n`,
    'tools.py':
      'import helper\n\ndef price():\n    return f"{helper.TAG} {open(\'price.txt\').read()}"\n',
    'helper.py': `TAG = "${tag}"\n`,
    'price.txt': tag,
  });
  const say = async (id: string, text: string) => {
    await call('POST', B, { id, start: true, language: 'de' });
    return (await call('POST', `${B}/${id}/messages`, { text })).body.messages[0].text;
  };
  await deploy(shop('old'));
  await call('POST', B, { id: 'ann', start: true, language: 'de' });
  await expect.poll(async () => (await call('GET', `${B}/ann`)).body.turns).toBe(1);
  await deploy(shop('new'));
  expect(await say('bo', 'Groß new')).toMatch(/ new new$/);
  expect(await say('ann', 'Groß old')).toMatch(/^(Large|Groß old) old new$/);
  expect(await say('cy', 'Groß new')).toMatch(/ new new$/);
}, 60_000);
