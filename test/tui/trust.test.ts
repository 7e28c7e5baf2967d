import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PASSWORD, SAFE, WAITS_FOR_HOST } from '../cli/bots.ts';
import { troupe } from '../support/cli.ts';
import { openChat } from './terminal.ts';

const ANN = ['--session', 'customer_id=ann'];

test('a secret is hidden, is no command, and stays out of the history and of /save', async (context) => {
  const chat = await openChat(context, SAFE, { args: ANN });
  chat.say('open');
  await chat.sees('What you type is hidden');
  chat.type('swordf');
  await chat.until(() => expect(chat.draft()).toBe('••••••'));
  chat.press('C-w');
  chat.press('Escape');
  await chat.sees('▸ /help');
  chat.say('session');
  await chat.sees(/customer_id +"ann"[^]*What you type is hidden/);
  chat.say(PASSWORD);
  await chat.sees(/❯ \[password\][^]*It is open\./);
  await chat.idle();

  chat.press('C-y', 'Up');
  await chat.until(() => expect(chat.draft()).toBe('/session'));
  chat.press('C-c');
  chat.say('/session level=1');
  chat.say('balance');
  await chat.sees('ann has 5 coins.');
  expect(chat.bytes()).not.toContain('swordf');

  chat.say('my card is 4111 1111 1111 1111');
  await chat.sees('❯ my card is [card1]');
  chat.say('/save');
  await chat.sees('Saved chat.test.yml');
  expect(chat.text()).not.toMatch(/4111|did not say quite/);
  for (const file of readdirSync(chat.folder))
    expect(readFileSync(join(chat.folder, file), 'utf8')).not.toMatch(/swordf|4111/);
  expect(await troupe(['test'], { cwd: chat.folder })).toMatchObject({ status: 0 });
});

test("/reset keeps the host's values, /undo restores them, and a new customer gets nothing", async (context) => {
  const chat = await openChat(context, SAFE, { args: ANN });
  chat.say('/session levl=2');
  await chat.sees('Did you mean "level"?');
  chat.say('/session level=2');
  await chat.sees('session level = 2');
  chat.say('/reset');
  chat.say('/session');
  await chat.sees(/customer_id +"ann"\n +level +2/);
  chat.say('/undo');
  chat.say('/undo');
  chat.say('pay');
  await chat.sees(/refusal pay.*Your level is too low\./);
  chat.say('idiot');
  await chat.sees(/❯ idiot\s+┆ guard +is_polite blocked the input/);

  chat.say('/session customer_id=bob');
  await chat.sees(/the last customer is\s[^]*Welcome\./);
  await chat.idle();
  chat.press('Up', 'C-l');
  chat.say('/undo');
  await chat.sees('There is nothing to undo.');
  expect(chat.text()).not.toMatch(/"ann"|idiot/);

  chat.say('sign out');
  await chat.sees('Signed out.');
  chat.say('/reset');
  chat.say('balance');
  await chat.sees('refusal account: Sign in first.');
  expect(chat.text()).not.toContain('bob');
});

test('a request that waited goes on at a sign-in', async (context) => {
  const args = ['--conversation', 'a', '--store', 's.db'];
  const chat = await openChat(context, { 'agents.yml': WAITS_FOR_HOST }, { args });
  chat.say('/session customer_id=Ann Lee');
  await chat.sees('Hello, Ann Lee.');
  chat.say('/session clear');
  await chat.sees(/is forgotten[^]*Please sign in\./);
  expect(chat.text()).not.toContain('Ann');
});

test('line mode on a terminal does not echo a secret', async (context) => {
  const chat = await openChat(context, SAFE, { args: ['--json'], ready: /"type":"end"/ });
  const sees = (text: string) =>
    chat.until(() => expect(chat.text().replaceAll('\n', '')).toContain(text));
  chat.say('open');
  await sees('"sensitive":true');
  chat.type(`${PASSWORD}x`);
  chat.press('BSpace', 'Enter');
  await sees('It is open.');
  chat.type('in plain sight');
  await sees('in plain sight');
  expect(chat.bytes()).not.toContain('swordf');
});
