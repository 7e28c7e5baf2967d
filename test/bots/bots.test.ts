import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { APIS, calls, means, talkToBot } from '../support/talk.ts';

const folders = readdirSync('bots', { recursive: true, encoding: 'utf8' }).filter((path) =>
  path.endsWith('agents.yml'),
);

test.each(folders)('%s has no warnings', async (name) => {
  expect((await loadBot(`bots/${name}`)).warnings).toEqual([]);
});

test('with no key, the shop takes an order, tracks it and answers questions', async () => {
  const chat = await talkToBot('bots/shop');
  await chat.start();
  expect(await chat.says("I'd like to buy some tea")).toEqual(['Which tea would you like?']);
  expect(await chat.says('2')).toEqual(['Assam is $9 a tin. How many tins?']);
  expect(await chat.says('how much is shipping?')).toEqual([
    'Shipping costs $4, and is free for orders over $40.',
    'Assam is $9 a tin. How many tins?',
  ]);
  expect(await chat.says('3')).toEqual(['Order 3 × Assam for $27?']);
  expect(await chat.says('yes')).toEqual(['Thank you! Your order number is **1002**.']);
  expect(await chat.says('track my parcel')).toEqual(['What is the order number?']);
  expect(await chat.says('1002')).toEqual(['Order 1002 (3 × Assam) is being packed.']);
  expect((await chat.send('how do I steep sencha?')).text).toContain('one minute');
});

test.each(APIS)('over %s, the shop recommends a tea and hands over to the order', async (api) => {
  const chat = await talkToBot('bots/shop', { api });
  chat.model.script(
    means('route', { agents: ['sommelier'] }),
    calls('list_teas'),
    ({ messages }) => (messages.at(-1)!.text.includes('no caffeine') ? 'Try Rooibos.' : 'No idea.'),
    calls('hand_off', { agent: 'order' }),
    means('continue', { args: { 'order.tea': 'Rooibos', 'order.tins': 2 } }),
  );
  await chat.start();
  expect(await chat.says('something before bed?')).toEqual(['Try Rooibos.']);
  expect(await chat.says('two of those')).toEqual(['Order 2 × Rooibos for $16?']);
});

test('the transfer refuses too much, and sends after a yes', async (context) => {
  needs(context, 'python3');
  const chat = await talkToBot('bots/transfer');
  await chat.start();
  await chat.send('send money');
  expect(await chat.says('Ann')).toEqual(['How much shall I send to Ann?']);
  expect((await chat.send('5000')).text).toContain('You have only $1,000.00.');
  expect(await chat.says('20')).toEqual(['Send $20.00 to Ann?']);
  expect(await chat.says('yes')).toEqual([
    'Sent. Your reference is T-0001, and you have $980.00 left.',
  ]);
});

test('the shell assistant asks before all but its trusted commands', async () => {
  const workingFolder = folderWith({ 'notes.txt': 'x' });
  const chat = await talkToBot('bots/shell', { api: 'openai', workingFolder });
  const run = (command: string) => calls('run_command', { command });
  chat.model.script(
    run('ls'),
    run('ls; rm notes.txt'),
    'Left alone.',
    run('rm notes.txt'),
    'Gone.',
  );
  await chat.start();

  expect(await chat.says('tidy up')).toEqual([
    'command: ls; rm notes.txt\nRun this command? (yes/no)',
  ]);
  expect(chat.model.requests[1]!.messages.at(-1)!.text).toContain('notes.txt');
  expect(await chat.says('no')).toEqual(['Left alone.']);
  expect(readdirSync(workingFolder)).toEqual(['notes.txt']);
  await chat.send('do it after all');
  expect(await chat.says('yes')).toEqual(['Gone.']);
  expect(readdirSync(workingFolder)).toEqual([]);
});
