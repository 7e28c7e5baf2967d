import { once } from 'node:events';
import { expect, test } from 'vitest';
import WebSocket from 'ws';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/serve.ts';

const BOT = {
  'config.yml': 'bot_name: desk',
  'agents.yml': `
main:
  steps:
    - bot: Hello.
    - bot: Your name?
    - user
    - bot: Bye, \${_user_input}.
`,
};

function post(url: string, body: object, headers = {}) {
  return fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(body),
  });
}

test("MICA's clients list the bots and chat, each sender apart", async () => {
  const { url } = await serve(folderWith(BOT));
  const chat = async (sender: string, message: string, bot_name = 'desk') =>
    (await post(`${url}/v1/chat`, { sender, message }, { bot_name })).json();
  const opening = [{ text: 'Hello.' }, { text: 'Your name?' }];

  expect(await (await fetch(`${url}/v1/bots`)).json()).toEqual(['desk']);
  expect(await chat('ada', '/init')).toEqual(opening);
  expect(await chat('x\n'.repeat(300), '/init')).toEqual(opening);
  expect((await post(`${url}/v1/bots/desk/conversations`, { id: 'ada' })).status).toBe(201);
  expect(await chat('ada', 'Zoë')).toEqual([{ text: 'Bye, Zoë.' }]);
  expect(await chat('ada', 'hi', 'other')).toMatchObject({
    detail: expect.stringContaining('No bot named'),
  });
  expect((await post(`${url}/v1/chat`, { sender: 'ada', message: 'hi' })).status).toBe(400);
}, 30_000);

test('a socket takes plain text, and gives a frame for each message', async () => {
  const token = 'operator-5e2b8c17f9a04d36';
  const { url } = await serve(folderWith(BOT), { env: { TROUPE_TOKEN: token } });
  const address = `${url.replace('http', 'ws')}/v1/ws/chat`;
  const headers = { authorization: `Bearer ${token}` };
  await expect(once(new WebSocket(`${address}/desk`), 'open')).rejects.toThrow('401');
  await expect(once(new WebSocket(`${address}/no`, { headers }), 'open')).rejects.toThrow('404');

  const socket = new WebSocket(`${address}/desk`, { headers });
  const frames: string[] = [];
  socket.on('message', (data: Buffer) => frames.push(data.toString()));
  await once(socket, 'open');
  socket.send('/init');
  socket.send('Ada');
  await expect
    .poll(() => frames, { timeout: 10_000 })
    .toEqual(['Hello.', 'Your name?', 'Bye, Ada.']);
  socket.close();
}, 30_000);
