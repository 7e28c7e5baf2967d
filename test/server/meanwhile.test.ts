import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import OpenAI from 'openai';
import { expect, onTestFinished, test } from 'vitest';
import { eventually } from '../store/stores.ts';
import { CLI } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { DESK_FILES, LEFT, PASSED_ON } from './desk-bot.ts';
import { B, cafe, serveCafe } from './native/client.ts';

const PAID = { name: 'paid', args: { amount: 5 } };
const SAM = { author: 'Sam', text: 'Hello.' };

async function serveForMica(files: Record<string, string>) {
  const server = await serveCafe({}, files);
  const say = async (message: string) => {
    const body = { sender: 'ana', message };
    const answer = await server.call('POST', '/v1/chat', body, { bot_name: 'cafe' });
    return answer.body.map(({ text }: { text: string }) => text);
  };
  return { ...server, say, C: `${B}/mica:ana` };
}

test("MICA's route gives what was said meanwhile once, and takes no blind yes", async () => {
  const { call, say, C } = await serveForMica(DESK_FILES);
  await say('/init');
  expect(await say('person')).toEqual(['One moment.']);
  expect(await say('Anyone?')).toEqual([]);
  for (const text of ['One.', 'Two.', 'Three.'])
    await call('POST', `${C}/replies`, { ...SAM, text });
  expect(await say('Hi')).toEqual(['Sam: One.', 'Sam: Two.', 'Sam: Three.']);
  await call('POST', `${C}/release`);
  expect(await say('order')).toEqual(['I am back.', 'What now?', 'Pay, please.']);
  await call('POST', `${C}/events`, PAID);
  const old = expect.stringContaining('earlier question');
  expect(await say('yes')).toEqual(['Ship it?', old, 'Ship it?']);
  // This one has been seen, though the event has it asked again.
  await call('POST', `${C}/events`, LEFT);
  expect(await say('yes')).toEqual(['Parcel P7 has left.', 'Ship it?', 'Shipped.', 'What now?']);
});

test('what an exit policy said to a silent user is not given later', async () => {
  const bot = `
main: { type: ensemble agent, contains: [tea], exit: 'After 1 second, ask "Still there?"'  }
tea: { type: flow agent, description: Makes tea., examples: [tea], steps: [bot: Tea.] }`;
  const { call, say, C } = await serveForMica({ 'agents.yml': bot });
  await say('tea');
  await eventually(async () => JSON.stringify((await call('GET', C)).body)).toContain(
    'Still there?',
  );
  expect(await say('tea')).toEqual(['Tea.']);
});

test("MICA's socket gets a person's words and an event's at once", async () => {
  const { call, socket } = await serveCafe({}, DESK_FILES);
  const { events, send } = await socket('/v1/ws/chat/cafe?format=json');
  for (const message of ['/init', 'person', 'Anyone?']) send({ message });
  const listed = async () => (await call('GET', B)).body.conversations[0];
  await eventually(listed).toMatchObject({ turns: 3 });
  const C = `${B}/${(await listed()).id}`;
  await call('POST', `${C}/replies`, { ...SAM, text: 'x'.repeat(100_001) });
  await call('POST', `${C}/replies`, SAM);
  await call('POST', `${C}/events`, LEFT);
  await call('POST', `${C}/release`);
  await eventually(() => events.slice(2, 4)).toMatchObject([
    { text: 'Sam: Hello.', author: 'Sam' },
    { text: 'Parcel P7 has left.' },
  ]);
});

test.each([false, true])('an OpenAI client talks to a person (streamed: %s)', async (stream) => {
  const { url, call } = await serveCafe({}, DESK_FILES);
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: 'none' });
  const messages: OpenAI.ChatCompletionMessageParam[] = [];
  async function say(content: string) {
    messages.push({ role: 'user', content });
    const request = { model: 'cafe', user: 'ana', messages };
    const { completions } = client.chat;
    const { choices } = await (stream
      ? completions.stream(request).finalChatCompletion()
      : completions.create(request));
    messages.push({ role: 'assistant', content: choices[0]!.message.content });
    return choices[0]!.message.content;
  }
  await say('/init');
  await say('person');
  expect(await say('Anyone?')).toBe(PASSED_ON);
  const C = `${B}/${(await call('GET', `${B}?status=escalated`)).body.conversations[0].id}`;
  await call('POST', `${C}/replies`, SAM);
  expect(await say('Anyone?')).toBe('Sam: Hello.');
  await call('POST', `${C}/release`);
  expect(await say('order')).toBe('I am back.\n\nWhat now?\n\nPay, please.');
  await call('POST', `${C}/events`, PAID);
  expect(await say('yes')).not.toContain('Shipped.');
  expect(await say('yes')).toContain('Shipped.');
});

async function connectMcp(args: string[] = []) {
  const client = new Client({ name: 'test', version: '1' });
  const command = { command: process.execPath, args: [CLI, 'mcp', cafe(DESK_FILES), ...args] };
  const env = { TROUPE_HOME: folderWith() };
  await client.connect(new StdioClientTransport({ ...command, env, stderr: 'ignore' }));
  onTestFinished(() => client.close());
  let conversation: string | undefined;
  return async (message: string) => {
    const result = await client.callTool({ name: 'cafe', arguments: { message, conversation } });
    expect(result.isError).toBe(false);
    const answer = result.structuredContent as { conversation: string; reply: string };
    conversation = answer.conversation;
    return answer;
  };
}

test('an MCP client gets a reminder with its next call', async () => {
  const say = await connectMcp();
  await say('remind');
  await eventually(async () => (await say('Hi')).reply).toBe('Time for tea.\nWhat now?\nWhat now?');
});

test("on a server's store, an MCP client hears a person, and its model still confirms nothing", async () => {
  const args = ['--store', join(folderWith(), 'troupe.db')];
  const [{ call }, say] = await Promise.all([serveCafe({ args }, DESK_FILES), connectMcp(args)]);
  const C = `${B}/${(await say('person')).conversation}`;
  expect(await say('Anyone?')).toMatchObject({ reply: PASSED_ON, status: 'escalated' });
  await call('POST', `${C}/replies`, SAM);
  expect(await say('Anyone?')).toMatchObject({ reply: 'Sam: Hello.', person: 'Sam' });
  await call('POST', `${C}/release`);
  expect((await say('order')).reply).toBe('I am back.\nWhat now?\nPay, please.');
  await call('POST', `${C}/events`, PAID);
  const answer = await say('yes');
  expect(answer).toMatchObject({ declined: expect.stringContaining('Ship it?') });
  expect(answer.reply).not.toContain('Shipped.');
});
