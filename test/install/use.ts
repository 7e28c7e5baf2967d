// What a user does with an installed Troupe. Each function rejects if that doesn't work.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { env, run } from './shell.ts';

const ANSWER = 'HELLO has 5 letters.';
const CONFINED = ['--sandbox', 'required'];

export async function useCommand(folder: string, troupe: string): Promise<void> {
  cpSync('test/install/fixtures/bot', join(folder, 'bot'), { recursive: true });
  await run(folder, troupe, 'check', 'bot', '--strict');
  assert.equal(await run(folder, troupe, 'run', 'bot', 'hello', ...CONFINED), ANSWER);
  await run(folder, troupe, 'test', 'bot', ...CONFINED);
  await useServer(folder, troupe);

  await run(folder, troupe, 'init', 'new');
  await run(folder, troupe, 'test', 'new');
  const { dependencies } = JSON.parse(readFileSync(join(folder, 'new/package.json'), 'utf8'));
  assert.match(dependencies.troupe, /^(git\+)?file:/);
}

export async function useLibrary(folder: string): Promise<void> {
  cpSync('test/install/fixtures/project', folder, { recursive: true });
  await run(folder, resolve('node_modules/.bin/tsc'));
  assert.equal(await run(folder, process.execPath, 'main.mjs'), ANSWER);
}

async function useServer(cwd: string, troupe: string): Promise<void> {
  const args = ['serve', 'bot', '--port', '0', '--store', 'store.db', ...CONFINED];
  const server = spawn(troupe, args, {
    cwd,
    env,
    timeout: 120_000,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(server, 'close');
  try {
    const origin = await originIn(server.stdout);
    server.stdout.resume();
    const page = await answer(`${origin}/chat/bot`);
    const assets = [...page.matchAll(/(?:src|href)="([^"]+\.(?:js|css)\b[^"]*)"/g)];
    assert.ok(assets.length > 0, 'The page has no script.');
    for (const [, path] of assets) await answer(new URL(path!, `${origin}/chat/bot`).href);

    const conversations = `${origin}/v1/bots/bot/conversations`;
    await answer(conversations, { id: 'ana' });
    assert.match(await answer(`${conversations}/ana/messages`, { text: 'hello' }), RegExp(ANSWER));
  } finally {
    server.kill();
    await closed;
  }
}

async function originIn(log: NodeJS.ReadableStream): Promise<string> {
  for await (const line of createInterface({ input: log })) {
    const { msg, url } = JSON.parse(line);
    if (msg === 'listening') return url;
  }
  throw new Error('The server did not start.');
}

async function answer(url: string, body?: object): Promise<string> {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(
    url,
    body && { method: 'POST', headers, body: JSON.stringify(body) },
  );
  const text = await response.text();
  assert.ok(response.ok, `${url} answered ${response.status}: ${text}`);
  return text;
}
