import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { DESK } from '../support/desk.ts';
import { openChat } from './terminal.ts';

test('the author plays a person, events and time, and /save keeps them', async (context) => {
  const chat = await openChat(context, DESK);
  for (const line of ['buy', 'get me a human']) chat.say(line);
  await chat.sees(/queue +support\s+summary +.*get me a human[^]*Buy something[^]*\/person TEXT/);
  for (const line of ['/wait 6m', '/undo', '/wait 4m', '/take Ana', '/person 2*3*4'])
    chat.say(line);
  await chat.sees(/No one is free[^]*clock is 4m ahead[^]*● Ana \(person\)\s+2\*3\*4/);
  for (const line of ['/event shipped order=7', '/release', '12']) chat.say(line);
  await chat.sees(/is held[^]*Order 7 is on its way[^]*Go ahead with charge/);
  chat.say('y');
  await chat.sees('Please pay.');
  for (const line of ['/event paid order=12 amount=5', '/wait 1d', '/save']) chat.say(line);
  await chat.sees(/Got 5[^]*How was order 12[^]*Saved chat/);

  expect(chat.text()).not.toContain('did not say quite');
  expect(readFileSync(join(chat.folder, 'chat.test.yml'), 'utf8')).toMatch(
    /wait: 4m[^]*take_over: Ana[^]*person: 2\*3\*4[^]*release: true[^]*amount: 5[^]*How was order 12/,
  );
  expect(await troupe(['test'], { cwd: chat.folder })).toMatchObject({ status: 0 });
});

test('after /wait, the rest of a limit runs out by itself', async (context) => {
  const chat = await openChat(context, DESK);
  for (const line of ['get me a human', '/wait 4m58s']) chat.say(line);
  await chat.sees('No one is free.');
  chat.say('/save');
  await chat.sees('Saved chat');
  expect(readFileSync(join(chat.folder, 'chat.test.yml'), 'utf8')).toContain('No one is free.');
});

test("a person's words are no Markdown", async (context) => {
  const chat = await openChat(context, DESK);
  const words = '# **a** _b_ `c` [d](e) &deg; \\*';
  chat.say(`/person ${words}`);
  await chat.sees(/● Staff \(person\)\s+\S/);
  expect(chat.text().split('● Staff (person)')[1]).toContain(words);
});
