import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer as createTcpServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { startProvider } from '../support/provider.ts';
import { APIS, talkTo } from '../support/talk.ts';

const BOT = 'helper:\n  type: llm agent\n  prompt: Help.\n';

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const address = server.address();
  return typeof address === 'object' ? address?.port : '';
}

function forward(socket: Socket, url: string) {
  const behind = connect(Number(new URL(url).port), '127.0.0.1');
  socket
    .on('error', () => behind.destroy())
    .pipe(behind)
    .on('error', () => socket.destroy())
    .pipe(socket);
}

/** The provider's environment, with another address in place of its own. */
function moved(
  model: Awaited<ReturnType<typeof startProvider>>,
  api: (typeof APIS)[number],
  url: string,
) {
  return Object.fromEntries(
    Object.entries(model.env[api]).map(([name, value]) => [name, value.replace(model.url, url)]),
  );
}

describe.each(APIS)('%s', (api) => {
  test('is reached over HTTPS, and only with a certificate that is trusted', async (context) => {
    needs(context, 'openssl');
    const cwd = folderWith({ 'agents.yml': BOT });
    const request =
      'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', request.split(' '), { cwd, stdio: 'ignore' });
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(cwd, name)));
    const model = await startProvider();
    model.respond('Hello, safely.');
    const port = await listen(createServer({ key, cert }, (socket) => forward(socket, model.url)));
    const env = moved(model, api, `https://127.0.0.1:${port}`);
    const run = (more: object) => troupe(['run', '.', 'Hi'], { cwd, env: { ...env, ...more } });

    expect(await run({})).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/certificate|SELF_SIGNED/),
    });
    expect(model.requests).toEqual([]);
    expect(await run({ NODE_EXTRA_CA_CERTS: join(cwd, 'cert.pem') })).toMatchObject({
      status: 0,
      stdout: 'Hello, safely.\n',
    });
  });

  test("goes through a program's own fetch", async () => {
    const { model, send } = await talkTo(BOT, { api });
    const spy = vi.spyOn(globalThis, 'fetch');
    onTestFinished(() => spy.mockRestore());
    model.script('Hello.', { text: 'Half', fault: 'cut' });

    expect((await send('Hi')).text).toBe('Hello.');
    expect(spy).toHaveBeenCalledOnce();
    expect((await send('More')).status).toBe('failed');
  });

  test("goes through a program's own dispatcher, as a proxy is", async () => {
    const { model, send } = await talkTo(BOT, { api });
    model.respond('Hello.');
    await send('Hi');
    const paths: string[] = [];
    for (const key of [1, 2].map((version) => Symbol.for(`undici.globalDispatcher.${version}`))) {
      const usual = Reflect.get(globalThis, key);
      if (!usual) continue;
      const dispatch = (options: { path: string }, handler: object) => {
        paths.push(options.path);
        return usual.dispatch(options, handler);
      };
      Reflect.set(globalThis, key, { dispatch });
      onTestFinished(() => void Reflect.set(globalThis, key, usual));
    }

    expect((await send('Again')).text).toBe('Hello.');
    expect(paths).toEqual([model.requests[1]!.path]);
  });

  test('a `timeout` above 300 s outlasts the limits of fetch', async () => {
    const model = await startProvider();
    model.script('Hello.', 'Hello.');
    const slow = await listen(
      createTcpServer((socket) => setTimeout(() => forward(socket, model.url), 2500)),
    );
    // Limits that a test can wait for. Node makes its dispatcher when a class of fetch is first used.
    new Headers();
    const key = Symbol.for(
      `undici.globalDispatcher.${parseInt(process.versions.undici!) >= 8 ? 2 : 1}`,
    );
    const usual = Reflect.get(globalThis, key);
    Reflect.set(globalThis, key, new usual.constructor({ headersTimeout: 1 }));
    onTestFinished(() => void Reflect.set(globalThis, key, usual));
    const sendWith = async (timeout: number) => {
      const settings = `model: { name: ${api}, timeout: ${timeout}, retries: 0 }\n`;
      const env = moved(model, api, `http://127.0.0.1:${slow}`);
      const bot = await loadBot(folderWith({ 'agents.yml': settings + BOT }), { env });
      onTestFinished(() => bot.close());
      return bot.conversation().send('Hi');
    };

    expect(JSON.stringify((await sendWith(300)).events)).toContain('the server sent nothing');
    expect((await sendWith(301)).text).toBe('Hello.');
  });

  test('a connection that is never accepted is not blamed on `timeout`', async () => {
    const { send } = await talkTo(`model: { name: ${api}, retries: 0 }\n${BOT}`, { api });
    const cause = Object.assign(new Error('Connect Timeout Error'), {
      name: 'ConnectTimeoutError',
    });
    const spy = vi.spyOn(globalThis, 'fetch');
    onTestFinished(() => spy.mockRestore());
    spy.mockRejectedValue(new TypeError('fetch failed', { cause }));

    expect(JSON.stringify((await send('Hi')).events)).toMatch(/cannot reach .*does not accept/);
  });
});
