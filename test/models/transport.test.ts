import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { startProvider } from '../support/provider.ts';
import { APIS, talkTo } from '../support/talk.ts';

const BOT = 'helper:\n  type: llm agent\n  prompt: Help.\n';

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
    const front = createServer({ key, cert }, (socket) => {
      const behind = connect(Number(new URL(model.url).port), '127.0.0.1');
      socket
        .on('error', () => behind.destroy())
        .pipe(behind)
        .on('error', () => socket.destroy())
        .pipe(socket);
    });
    await once(front.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void front.close());
    const address = front.address();
    const url = `https://127.0.0.1:${typeof address === 'object' ? address?.port : ''}`;
    const env = Object.fromEntries(
      Object.entries(model.env[api]).map(([name, value]) => [name, value.replace(model.url, url)]),
    );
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
});
