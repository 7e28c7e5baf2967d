import { spawn } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { serveProvider } from '../support/provider/server.ts';
import { BOTS, commandOf } from './releases.ts';

export const ADMIN_TOKEN = 'admin-token-of-the-fixtures';
export const CONVERSATIONS = '/v1/bots/clerk/conversations';
const FACEBOOK_SECRET = 'secret-of-the-fixtures';

export interface Call {
  method?: string;
  path: string;
  headers?: Record<string, string>;
  body?: unknown;
}

export type Server = Awaited<ReturnType<typeof startServer>>;

/** A build's `troupe serve` for the bot `clerk`, with stand-ins for the model and for Messenger. */
export async function startServer(build: string, store: string, home: string, ...flags: string[]) {
  const provider = await serveProvider();
  // A turn that the server takes over may call the model before anyone can script it.
  provider.respond('The letter is stamped.');
  const messenger = await serveMessenger();
  const args = [
    'serve',
    join(BOTS, 'clerk'),
    '--port=0',
    '--model=echo',
    `--store=${store}`,
    ...flags,
  ];
  const child = spawn(process.execPath, [commandOf(build), ...args], {
    cwd: home,
    stdio: ['ignore', 'pipe', 'inherit'],
    env: {
      ...process.env,
      ...provider.env.openai,
      TROUPE_HOME: home,
      TROUPE_ADMIN_TOKEN: ADMIN_TOKEN,
      TROUPE_FACEBOOK_URL: messenger.url,
      FACEBOOK_SECRET,
      FACEBOOK_VERIFY_TOKEN: 'verify-token-of-the-fixtures',
      FACEBOOK_PAGE_ACCESS_TOKEN: 'page-token-of-the-fixtures',
    },
  });
  const exited = once(child, 'exit').finally(() =>
    Promise.all([provider.close(), messenger.close()]),
  );
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => {
      const entry = JSON.parse(line);
      if (entry.msg === 'listening') resolve(entry.url);
    });
    void exited.then(([status]) => reject(new Error(`troupe serve exited with ${status}.`)));
  });

  async function call({ path, body, headers, method = body ? 'POST' : 'GET' }: Call) {
    const response = await fetch(url + path, {
      method,
      headers: { ...(body !== undefined && { 'content-type': 'application/json' }), ...headers },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, body: isJson ? JSON.parse(text) : text };
  }

  async function kill() {
    child.kill('SIGKILL');
    await exited;
  }
  return { url, provider, messenger, call, kill };
}

/** A signed message from a Messenger user. With a `payload`, it is a press on a button. */
export function fromMessenger(user: string, text: string, payload?: string): Call {
  const message = { mid: text, text, ...(payload && { quick_reply: { payload } }) };
  const messaging = [{ sender: { id: user }, message }];
  const body = { object: 'page', entry: [{ messaging }] };
  const signature = createHmac('sha256', FACEBOOK_SECRET)
    .update(JSON.stringify(body))
    .digest('hex');
  const headers = { 'x-hub-signature-256': `sha256=${signature}` };
  return { path: '/v1/facebook/webhook/clerk', headers, body };
}

async function serveMessenger() {
  /** The texts that it has accepted, by user. */
  const sent: Record<string, string[]> = {};
  /** For a user, how to answer the next requests. `hang` never answers. */
  const answers: Record<string, (number | 'hang')[]> = {};
  const server = createServer(async (request, response) => {
    const { recipient, message } = (await json(request)) as Record<string, Record<string, string>>;
    const answer = answers[recipient.id]?.shift() ?? 200;
    if (answer === 200) (sent[recipient.id] ??= []).push(message.text);
    if (answer !== 'hang') response.writeHead(answer).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, sent, answers, close: () => server.close().closeAllConnections() };
}

export async function until(what: string, holds: () => unknown) {
  const deadline = Date.now() + 40_000;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`Waited in vain for ${what}.`);
    await sleep(100);
  }
}
