import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { CLI } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { PASSWORD, SAFE } from './bots.ts';

const EVENTS = 'events: { paid: { description: Money has come., steps: [bot: Thanks.] } }';

async function connect(...session: string[]) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [CLI, 'mcp', '.', ...session.flatMap((value) => ['--session', value])];
  const [cwd, env] = [
    folderWith({ ...SAFE, 'agents.yml': `${SAFE['agents.yml']}\n${EVENTS}` }),
    { TROUPE_HOME: folderWith() },
  ];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd, env, stderr: 'ignore' }),
  );
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  async function call(name: string, args: Record<string, unknown>) {
    const { content } = await client.callTool({ name, arguments: args });
    return (content as { text: string }[])[0]!.text;
  }
  return { tools, call, wholeBot: tools.at(-1)!.name };
}

test("a client sets no session value or secret, and is under the ensemble's guard", async () => {
  const { tools, call, wholeBot } = await connect();
  expect(tools.map(({ name }) => name)).not.toContain('paid');
  const parameters = tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties!));
  expect(new Set(parameters)).toEqual(new Set(['message', 'conversation', 'question_id', 'count']));
  for (const extra of ['customer_id', 'session.customer_id', 'session', 'password']) {
    for (const tool of ['balance', 'opener', wholeBot])
      expect(await call(tool, { message: 'hi', [extra]: 'ann' })).toContain('Wrong arguments');
  }
  for (const message of ['balance', '/session customer_id=ann'])
    expect(JSON.parse(await call('balance', { message })).reply).toBe('Sign in first.');
});

test('--session starts each conversation, and policies and their confirmations hold', async () => {
  const low = await connect('customer_id=ann');
  expect(await low.call('balance', { message: 'balance' })).toContain('ann has 5 coins.');
  expect(await low.call('payer', { message: 'pay' })).toContain('Your level is too low.');
  const { conversation } = JSON.parse(await low.call(low.wholeBot, { message: 'sign out' }));
  expect(await low.call(low.wholeBot, { message: 'balance', conversation })).toContain('Sign in');

  const high = await connect('customer_id=ann', 'level=2');
  const asked = JSON.parse(await high.call('payer', { message: 'pay' }));
  expect(asked.declined).toContain('Only the user can confirm');
  const again = await high.call('payer', { message: 'yes', conversation: asked.conversation });
  expect(asked.reply + again).not.toContain('Paid.');
});

test('a sensitive question ends the conversation, so that no model answers it', async () => {
  const { call, wholeBot } = await connect();
  const { conversation } = JSON.parse(await call(wholeBot, { message: 'hello' }));
  expect(JSON.parse(await call(wholeBot, { message: 'open', conversation }))).toEqual({
    reply: 'Your password?',
    status: 'ended',
    declined: expect.stringContaining('must not pass through a model'),
  });
  expect(await call(wholeBot, { message: PASSWORD, conversation })).toContain(
    'no such conversation',
  );
  expect(await call('opener', { message: PASSWORD })).not.toContain('It is open.');
});
