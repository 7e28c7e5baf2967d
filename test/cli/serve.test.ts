import { expect, test } from 'vitest';
import { B, cafe, serveCafe, serveSlowCafe, TOKEN } from '../server/native/client.ts';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';

const PATIENT = { timeout: 10_000 };

test.each([
  [['--host=0.0.0.0'], {}, 'Set TROUPE_TOKEN'],
  [['--allow-host=chat.example'], {}, 'Set TROUPE_TOKEN'],
  [['--host=0.0.0.0', '--dev'], { TROUPE_TOKEN: TOKEN }, "can't go with --host"],
  [[], { TROUPE_TOKEN: 'secret' }, 'too easy to guess'],
  [['--expire=30'], {}, 'a number and a unit'],
])('it does not start with %j and %j', async (args, env, cause) => {
  const { status, stderr } = await troupe(['serve', '.', ...args], { cwd: cafe(), env });
  expect(stderr).toContain(cause);
  expect(status).toBe(2);
});

test('it refuses a faulty bot as check does', async () => {
  const cwd = cafe({ 'agents.yml': 'main:\n  type: flow agent\n  steps:\n    - call: cook\n' });
  const { status, stderr } = await troupe(['serve', '.', '--port=0'], { cwd });
  expect(status).toBe(1);
  expect(stderr).toContain('"cook"');
  expect((await troupe(['check', '.'], { cwd })).stdout).toContain(stderr);
});

test('it refuses two bots of one name, and a port in use', async () => {
  const cwd = cafe();
  const twins = await troupe(['serve', cwd, cafe(), '--port=0'], { cwd });
  expect(twins).toMatchObject({ status: 2, stderr: expect.stringContaining('both named "cafe"') });

  const { port } = new URL((await serveCafe()).url);
  expect(await troupe(['serve', '.', '--port', port], { cwd })).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining(`127.0.0.1:${port}: the port is in use`),
  });
});

test('SIGTERM lets a turn finish, delivers its answer and ends the streams', async () => {
  const { call, stream, socket, provider, answer, logs, stop } = await serveSlowCafe();
  await call('POST', B, { id: 'ana' });
  const followed = await stream('GET', `${B}/ana/events`);
  const { events, send, closed } = await socket(`${B}/ana/socket`);
  const reply = call('POST', `${B}/ana/messages`, { text: 'Hi' });
  await expect.poll(() => provider.requests, PATIENT).toHaveLength(1);

  const stopped = stop();
  await expect.poll(() => logs.map(({ msg }) => msg), PATIENT).toContain('draining');
  await expect(call('GET', '/readyz')).rejects.toThrow(/ECONNREFUSED|ECONNRESET|hang up/);
  send({ text: 'One more thing' });
  await expect.poll(() => events, PATIENT).toMatchObject([{ error: { code: 'draining' } }]);
  answer('Soup.');

  expect((await reply).body.messages).toEqual([{ text: 'Soup.' }]);
  await followed.ended;
  expect(await closed).toBe(1001);
  expect([followed.events.at(-1).type, events.at(-1).type]).toEqual(['end', 'end']);
  expect((await stopped).status).toBe(0);
});

test('a turn that outlasts the drain is answered by the next server', async () => {
  const env = { TROUPE_STORE: `${folderWith()}/cafe.db` };
  const first = await serveSlowCafe({ args: ['--drain=0'], env });
  await first.call('POST', B, { id: 'ana' });
  const reply = first.call('POST', `${B}/ana/messages`, { text: 'Hi' });
  await expect.poll(() => first.provider.requests, PATIENT).toHaveLength(1);
  expect((await first.stop()).status).toBe(0);
  expect(await reply).toMatchObject({ status: 202, body: { turn: 1 } });

  const next = await serveSlowCafe({ env });
  next.answer('Soup.');
  await expect
    .poll(async () => (await next.call('GET', `${B}/ana`)).body.messages, PATIENT)
    .toMatchObject([{ text: 'Hi' }, { text: 'Soup.' }]);
});
