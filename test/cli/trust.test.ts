import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventsOf, troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { PASSWORD, SAFE, WAITS_FOR_HOST } from './bots.ts';

const CARD = '4111 1111 1111 1111';
const ANN = ['--session', 'customer_id=ann'];

test('--session is typed by the declaration, and refusals and verdicts go to stderr', async () => {
  const cwd = folderWith(SAFE);
  const low = await troupe(['chat', '.', ...ANN], { cwd, input: 'pay\nidiot\nsign out\nbalance' });
  expect(low.stderr).toContain('refusal: pay({"customer_id":"ann"}): Your level is too low.');
  expect(low.stderr).toContain('guardrail: is_polite blocked the input');
  expect(low.stderr).toContain('session: customer_id = None (the last customer is forgotten)');
  expect(low.stderr).toContain('refusal: account: Sign in first.');
  expect(low.stderr).not.toContain('passed');

  const high = await troupe(['run', '.', 'pay', ...ANN, '--session', 'level=10', '--json'], {
    cwd,
  });
  expect(eventsOf(high.stdout)).toContainEqual(expect.objectContaining({ type: 'confirmation' }));
  const none = await troupe(['run', '.', 'balance', '--session', 'customer_id=None'], { cwd });
  expect(none.stdout).toContain('Sign in first.');
});

test.for([
  [['run', '.', 'hi'], 'customerid=ann', 'Did you mean "customer_id"?'],
  [['run', '.', '--batch', 'rows.csv'], 'level=high', 'The session value "level" must be integer.'],
  [
    ['chat', '.', '--conversation', 'a', '--store', 's.db'],
    'x=1',
    'It has "customer_id", "level".',
  ],
  [['mcp', '.'], 'session.levl=1', 'Did you mean "level"?'],
  [['chat', '.'], 'ann', 'Write it as name=value.'],
] as const)('%j refuses --session %s', async ([command, value, error]) => {
  const cwd = folderWith({ ...SAFE, 'rows.csv': 'message\nhi' });
  expect(await troupe([...command, '--session', value], { cwd })).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(error),
  });
});

test('a stored conversation goes on at a sign-in, and starts afresh for another customer', async () => {
  const cwd = folderWith({ 'agents.yml': WAITS_FOR_HOST });
  const chat = async (...args: string[]) =>
    (await troupe(['chat', '.', '--conversation', 'a', '--store', 's.db', ...args], { cwd }))
      .stdout;
  expect(await chat()).toBe('Please sign in.\n');
  expect(await chat(...ANN)).toBe('Hello, ann.\n');
  expect(await chat(...ANN)).toBe('');
  expect(await chat('--session', 'customer_id=bob')).toBe('Hello, bob.\n');
});

test('--json has a message only as it is kept', async () => {
  const input = `open\n${PASSWORD}\nmy card is ${CARD}\n`;
  const { stdout, stderr } = await troupe(['chat', '.', '--json'], {
    cwd: folderWith(SAFE),
    input,
  });
  expect(stdout).toContain('It is open.');
  expect(stdout).toContain('my card is [card1]');
  expect(stdout + stderr).not.toMatch(/swordfish|4111 /);
});

test("a batch's output holds no secret, and still knows its own rows", async () => {
  const rows = (password: string) =>
    `message,password,id\nopen,${password},1\nmy card is ${CARD},,2\nbalance,,3\nopen,sword,4\n${CARD},a,b,c\n`;
  const cwd = folderWith({ ...SAFE, 'rows.csv': rows(PASSWORD) });
  const batch = (env = {}) =>
    troupe(['run', '.', '--batch', 'rows.csv', '--output', 'out', ...ANN], { cwd, env });
  const { stderr } = await batch();
  const output = readFileSync(join(cwd, 'out'), 'utf8');
  expect(output + stderr).not.toMatch(/(?<!pas)sword|4111 /);
  expect(eventsOf(output)).toMatchObject([
    { input: { message: 'open', password: '[password]', id: '1' }, text: 'It is open.' },
    { input: { message: 'my card is [card1]', password: '' } },
    { input: { message: 'balance' }, text: 'ann has 5 coins.' },
    { input: { message: '…' }, error: expect.stringContaining('"password" must') },
    { input: '…', error: expect.stringContaining('more cells') },
  ]);

  expect((await batch()).stderr).toContain('Resuming after 3 of 5 rows');
  const otherKey = await batch({ TROUPE_SECRET_KEY: 'k'.repeat(32) });
  expect(otherKey.stderr).toContain('line 1 was sealed with another TROUPE_SECRET_KEY');
  writeFileSync(join(cwd, 'rows.csv'), rows('another'));
  expect((await batch()).stderr).toContain('line 1 was made from other input');
  writeFileSync(join(cwd, 'rows.csv'), `${CARD}\nhello\n`);
  expect((await batch()).stderr).toMatch(
    /No column of rows.csv is "message" or an arg of the bot\. /,
  );
});

test('translate lists the texts of guards and policies, and a refusal is in the language', async () => {
  const bot = SAFE['agents.yml'].replace('confirm: true', 'confirm: Pay now?');
  const cwd = folderWith({ ...SAFE, 'agents.yml': `languages: [en, es]${bot}` });
  await troupe(['translate', '.'], { cwd });
  const file = join(cwd, 'locales', 'es.yml');
  const spanish = {
    'Sign in first.': 'Identifícate primero.',
    'Your level is too low.': 'Tu nivel es muy bajo.',
    'Pay now?': '¿Pagar ahora?',
  };
  for (const text of Object.keys(spanish)) expect(readFileSync(file, 'utf8')).toContain(text);
  writeFileSync(file, JSON.stringify(spanish));

  const pay = async (...args: string[]) =>
    (await troupe(['run', '.', 'pay', '--language', 'es', ...args], { cwd })).stdout;
  expect(await pay()).toContain('Identifícate primero.');
  expect(await pay(...ANN)).toContain('Tu nivel es muy bajo.');
  expect(await pay(...ANN, '--session', 'level=2')).toContain('¿Pagar ahora?');
});
