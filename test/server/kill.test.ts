import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/serve.ts';

const AGENTS = `
transfer:
  type: flow agent
  description: Send money.
  steps:
    - call: send
      confirm: Send it?
    - bot: Sent.
bank:
  type: ensemble agent
  contains: [transfer]
  exit: After 2 seconds, say "Still there?"
`;

const toolsOf = (tag: string, isSlow: boolean) => `
import os, time

def send():
    """Sends the money. ${tag}"""
    is_first = not os.path.exists("ledger")
    with open("ledger", "a") as ledger:
        ledger.write("sent\\n")
    if is_first and ${isSlow ? 'True' : 'False'}:
        time.sleep(600)
`;

async function bank(tools: string) {
  const cwd = folderWith({ 'bank/agents.yml': AGENTS, 'bank/tools.py': tools });
  const options = {
    cwd,
    args: ['--store', 'kept.db', '--data', 'data', '--tool-processes', '1'],
    env: { TROUPE_LEASE_MS: '1000' },
  };
  let server = await serve('bank', options);
  const conversations = () => `${server.url}/v1/bots/bank/conversations`;
  const post = async (path: string, body: object) => {
    const headers = { 'content-type': 'application/json' };
    return fetch(conversations() + path, { method: 'POST', headers, body: JSON.stringify(body) });
  };
  await post('', { id: 'ann' });
  await post('', { id: 'bob' });
  const ledger = join(cwd, 'data/ledger');
  return {
    send: (id: string, text: string, query = '', who = 'ann') =>
      post(`/${who}/messages${query}`, { id, text }),
    ledger: () => (existsSync(ledger) ? readFileSync(ledger, 'utf8') : ''),
    async kill() {
      server.process.kill('SIGKILL');
      await once(server.process, 'exit');
      server = await serve('bank', options);
    },
    /** Waits, and sends nothing that could wake the conversation. */
    hears: (text: string, who = 'ann') =>
      vi.waitFor(
        async () => expect(await (await fetch(`${conversations()}/${who}`)).text()).toContain(text),
        { timeout: 30_000, interval: 200 },
      ),
  };
}

test('a confirmation and a timer each outlive kill -9', async () => {
  const { send, kill, hears, ledger } = await bank(toolsOf('', false));
  await send('m1', 'Send money');
  await kill();
  expect(await (await send('m2', 'yes')).json()).toMatchObject({ messages: [{ text: 'Sent.' }] });
  await kill();

  await hears('Still there?');
  expect(ledger()).toBe('sent\n');
});

test.each([
  { tag: '', answer: 'whether that went through', runs: 1 },
  { tag: '@idempotent', answer: 'Sent.', runs: 2 },
])('kill -9 in a tool marked "$tag" leaves "$answer"', async ({ tag, answer, runs }) => {
  const { send, kill, hears, ledger } = await bank(toolsOf(tag, true));
  await send('m1', 'Send money');
  expect((await send('m2', 'yes', '?wait=false')).status).toBe(202);
  await vi.waitUntil(ledger, { timeout: 30_000 });
  await kill();

  await hears(answer);
  expect(ledger()).toBe('sent\n'.repeat(runs));
});

test('a call that was still waiting for a process at the kill is in no doubt', async () => {
  const { send, kill, hears, ledger } = await bank(toolsOf('', true));
  await send('m1', 'Send money');
  await send('m1', 'Send money', '', 'bob');
  await send('m2', 'yes', '?wait=false');
  await vi.waitUntil(ledger, { timeout: 30_000 });
  await send('m2', 'yes', '?wait=false', 'bob');
  // Time enough for its turn to come to the tool.
  await setTimeout(300);
  await kill();

  await hears('Sent.', 'bob');
  expect(ledger()).toBe('sent\n'.repeat(2));
});
