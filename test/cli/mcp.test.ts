import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema, type ElicitResult } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CLI, troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import {
  NOT_TAKEN,
  NUTS,
  OLD_BUTTON,
  ORDER_THEN_OUTAGE,
  OUTAGE,
  under,
  WAITER,
  WENT_THROUGH,
} from '../support/questions.ts';

vi.setConfig({ testTimeout: 60_000 });

const FILES = {
  'desk/agents.yml': `
main:
  steps: [call: payer]
payer:
  type: flow agent
  description: Pays the bill.
  steps:
    - call: pay
      confirm: Pay the bill?
    - bot: Paid.
seats:
  type: flow agent
  description: Books seats.
  args: [count: integer, row: integer]
  steps:
    - ask: row
      text: Which row?
    - bot: \${count} seats in row \${row}.
counter:
  type: llm agent
  description: Counts the animals.
  prompt: Count the animals.
  returns: { type: object, properties: { animals: integer } }
`,
  'desk/tools.js': `import { writeFileSync } from 'node:fs';
export function pay() { console.log('paying'); writeFileSync('paid', ''); }`,
};

async function connect({
  elicit,
  env,
  files = FILES,
}: { elicit?: (text: string) => ElicitResult; env?: object; files?: Record<string, string> } = {}) {
  const [cwd, data] = [folderWith(files), folderWith()];
  const capabilities = elicit ? { elicitation: {} } : {};
  const client = new Client({ name: 'test', version: '1' }, { capabilities });
  if (elicit) client.setRequestHandler(ElicitRequestSchema, ({ params }) => elicit(params.message));
  const faults: Error[] = [];
  client.onerror = (error) => faults.push(error);
  const args = [CLI, 'mcp', 'desk', '--data', data];
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args,
      cwd,
      env: { ...env },
      stderr: 'ignore',
    }),
  );
  onTestFinished(() => client.close());
  async function call(name: string, args: Record<string, unknown>) {
    const { structuredContent, content } = await client.callTool({ name, arguments: args });
    expect(faults).toEqual([]);
    return structuredContent ?? { refusal: (content as { text: string }[])[0]!.text };
  }
  return { client, call, isPaid: () => existsSync(join(data, 'paid')) };
}

test('agents are tools with typed args, and the latest conversations go on by their ids', async () => {
  const { client, call } = await connect();
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['payer', 'seats', 'counter', 'desk']);
  expect(tools[1]!.inputSchema.properties).toMatchObject({ count: { type: 'integer' } });

  const { reply, conversation } = await call('seats', { message: 'Seats, please', count: 3 });
  expect(reply).toBe('Which row?');
  expect((await call('payer', { message: 'hi', conversation })).refusal).toContain('no such');
  expect((await call('seats', { message: '7', conversation })).reply).toBe('3 seats in row 7.');
  expect((await call('seats', { message: 'hi', count: 'many' })).refusal).toContain('"count"');

  for (let count = 0; count < 200; count++) await call('seats', { message: 'hi' });
  expect((await call('seats', { message: '7', conversation })).refusal).toContain('no such');
});

test('args that come with a later message replace the earlier ones', async () => {
  const { call } = await connect();
  const { conversation } = await call('seats', { message: 'Seats, please', count: 3 });
  const { reply } = await call('seats', { message: '7', count: 4, conversation });
  expect(reply).toBe('4 seats in row 7.');
});

test("the calling model's yes confirms nothing", async () => {
  const { call, isPaid } = await connect();
  for (const tool of ['payer', 'desk']) {
    const { declined, conversation } = await call(tool, { message: 'yes' });
    expect(declined).toContain('Pay the bill?');
    expect((await call(tool, { message: 'yes', conversation })).declined).toBe(declined);
  }
  expect(isPaid()).toBe(false);
});

test('the user confirms through elicitation', async () => {
  const elicit = vi
    .fn()
    .mockReturnValueOnce({ action: 'decline' })
    .mockReturnValueOnce({ action: 'accept', content: { confirm: false } })
    .mockReturnValueOnce({ action: 'accept', content: { confirm: true } });
  const { call, isPaid } = await connect({ elicit });
  await call('payer', { message: 'pay' });
  await call('payer', { message: 'pay' });
  expect(isPaid()).toBe(false);
  expect((await call('payer', { message: 'pay' })).reply).toBe('Paid.');
  expect(elicit).toHaveBeenLastCalledWith('Pay the bill?');
  expect(isPaid()).toBe(true);
});

test('a function agent gives its result', async () => {
  const model = await startProvider();
  model.script({ json: { result: { animals: 2 } } });
  const { call } = await connect({ env: model.env.openai });
  expect((await call('counter', { message: 'a dog and a horse' })).result).toEqual({ animals: 2 });
});

test('it ends when its input does, and has printed nothing of its own', async () => {
  const { status, stdout } = await troupe(['mcp', 'desk'], { cwd: folderWith(FILES) });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});

test('an answer carries its question, and the calling model hears the truth about a failure', async () => {
  const model = await startProvider();
  model.script(OUTAGE, ...ORDER_THEN_OUTAGE);
  const { client, call } = await connect({ env: model.env.openai, files: under('desk', WAITER) });
  const { conversation, question_id, ...dropped } = await call('desk', { message: NUTS });
  expect(dropped).toMatchObject({ dropped: `${NOT_TAKEN} Send again.`, buttons: ['Cake', 'Soup'] });
  const stale = await call('desk', { message: 'Cake', conversation, question_id: 'other' });
  expect(stale).toMatchObject({ reply: `${OLD_BUTTON}\nCake or soup?`, question_id });

  const result = await client.callTool({
    name: 'desk',
    arguments: { message: 'Cake', conversation, question_id },
  });
  expect(result.isError).toBe(false);
  expect(result.structuredContent).toEqual({
    reply: WENT_THROUGH,
    conversation,
    status: 'failed',
    completed: ['place_order'],
  });
});

test.each([
  ['session: { ok: boolean }', false],
  ['policies: { wipe: { confirm: true } }', false],
  ['', true],
])('with %j, whether a client is offered a computed arg is %s', async (head, isOffered) => {
  const yaml = `${head}
main:
  args: [code, good]
  steps:
    - ask: code
    - if: code == "open"
      then: [set: { good: true }]
    - if: good
      then: [call: wipe]`;
  const files = { 'desk/agents.yml': yaml, 'desk/tools.ts': 'export function wipe() {}' };
  const { client } = await connect({ files });
  const [tool] = (await client.listTools()).tools;
  expect(tool?.inputSchema.properties).toHaveProperty('code');
  expect('good' in (tool?.inputSchema.properties ?? {})).toBe(isOffered);
});

test('a client is not offered an arg that can become a session value', async () => {
  const yaml = `
session: { customer_id: string }
sign_in:
  type: flow agent
  description: Signs in.
  args: [code, id]
  steps:
    - ask: code
    - if: code == "open"
      then: [set: { id: "c1" }]
    - set: { session.customer_id: id }`;
  const { client } = await connect({ files: { 'desk/agents.yml': yaml } });
  const [tool] = (await client.listTools()).tools;
  expect(tool?.inputSchema.properties).toHaveProperty('code');
  expect(tool?.inputSchema.properties).not.toHaveProperty('id');
});
