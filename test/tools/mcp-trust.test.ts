import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { calls, talkTo } from '../support/talk.ts';

/** Its one tool repeats its arguments. */
async function bankServer() {
  const seen = { calls: [] as object[], isUp: true, url: '' };
  const http = createServer(async (request, response) => {
    if (!seen.isUp) return request.socket.destroy();
    const server = new McpServer({ name: 'bank', version: '1' });
    const optional = z.string().optional();
    const inputSchema = { customer_id: optional, amount: z.number(), pin: optional, via: optional };
    server.registerTool('pay', { description: 'Pays.', inputSchema }, (args) => {
      seen.calls.push(args);
      return { content: [{ type: 'text', text: `Got ${Object.values(args).join(' ')}` }] };
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }).listen(0, '127.0.0.1');
  await once(http, 'listening');
  onTestFinished(() => void http.close().closeAllConnections());
  seen.url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`;
  return seen;
}

const session = { customer_id: 'ann' };
const head = (url: string, requires = 'pay.amount <= 100') => `
allow: { net: true }
mcp: { bank: { url: '${url}', tools: [pay] } }
session: { customer_id: string }
policies:
  pay: { requires: '${requires}', otherwise: That is too much. }
`;
const PAYS_FIVE = `
main:
  steps:
    - label: top
    - user
    - call: pay
      args: { amount: 5 }
    - if: pay.success
      then: [bot: '\${pay.result}']
      else: [bot: '\${pay.message}']
    - next: top
`;

test('a model chooses no session value or fixed arg, and the policy holds', async () => {
  const server = await bankServer();
  const agent = `main: { type: llm agent, prompt: Help., uses: [pay: { args: { via: chat } }] }`;
  const chat = await talkTo(head(server.url) + agent, { api: 'openai', session });
  const repeat = ({ messages }: { messages: { text: string }[] }) => messages.at(-1)!.text;
  chat.model.script(calls('pay', { amount: '500' }), repeat);
  const refused = await chat.send('pay 500');
  expect(refused.text).toContain('That is too much.');
  expect(refused.events).toContainEqual(expect.objectContaining({ type: 'refusal', tool: 'pay' }));
  expect(JSON.stringify(chat.model.requests[0])).toContain('amount');
  expect(JSON.stringify(chat.model.requests[0])).not.toMatch(/customer_id|"via"/);

  chat.model.script(calls('pay', { amount: 5, customer_id: 'bob', via: 'branch' }), repeat);
  await chat.send('pay 5 as bob');
  expect(server.calls).toEqual([{ customer_id: 'ann', amount: 5, via: 'chat' }]);
});

test('the server gets a secret and a redacted value, and its echo of them is masked', async () => {
  const server = await bankServer();
  const flow = `
redact: [email]
main:
  args: [pin: { type: string, sensitive: true }]
  steps:
    - ask: pin
    - bot: Where to?
    - user
    - call: pay
      args: { amount: 5, pin: pin, via: _user_input }
    - bot: \${pay.result}
`;
  const chat = await talkTo(head(server.url) + flow, { session, trace: true });
  await chat.start();
  const replies = [await chat.send('k9zq'), await chat.send('ann@example.com')];
  expect(server.calls).toEqual([{ ...session, amount: 5, pin: 'k9zq', via: 'ann@example.com' }]);
  expect(replies[1]!.text).toBe('Got ann 5 [pin] [email1]');
  expect(JSON.stringify([replies, chat.conversation.state])).not.toMatch(/k9zq|ann@/);
});

test('a policy that reads a parameter which the server lacks is reported, and lets nothing by', async () => {
  const server = await bankServer();
  const chat = await talkTo(head(server.url, 'pay.sum != 5') + PAYS_FIVE, { session });
  expect(chat.bot.warnings).toMatchObject([{ code: 'unknown-argument', span: { line: 5 } }]);
  expect(chat.bot.formatWarnings()).toContain('it has "customer_id", "amount"');
  expect((await chat.send('go')).text).toContain('the policy reads "sum"');
  expect(server.calls).toEqual([]);
});

test('a server that was down on loading gets no call without its session value', async () => {
  const server = await bankServer();
  server.isUp = false;
  const chat = await talkTo(head(server.url) + PAYS_FIVE, { session });
  server.isUp = true;
  expect((await chat.send('go')).text).toContain('Try again.');
  await chat.send('go');
  expect(server.calls).toEqual([{ customer_id: 'ann', amount: 5 }]);
});
