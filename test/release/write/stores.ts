import { ok } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';
import { INITDB, startPostgres, type Postgres } from '../../support/postgres.ts';
import { zipOf } from '../../support/zip.ts';
import {
  ADMIN_TOKEN,
  CONVERSATIONS,
  fromMessenger,
  startServer,
  until,
  type Call,
  type Server,
} from '../server.ts';
import { carryOn, exportOf, restore, type Plan } from '../store.ts';
import { writeJson, type Target } from './target.ts';

const DEPLOYED = 'main:\n  steps:\n    - user\n    - bot: First.\n    - user\n    - bot: Second.\n';

export async function writeSqlite(target: Target) {
  const store = join(target.scratch, 'troupe.db');
  const plan = await fillAndKill(target, store);
  const backup = join(emptyFolder(target, 'sqlite'), 'troupe.db');
  const database = new Database(store);
  database.prepare('VACUUM INTO ?').run(backup);
  database.close();
  await writeExpected(target, plan);
}

export async function writePostgres(target: Target) {
  const postgres = await startPostgres();
  try {
    const store = await postgres.database();
    const plan = await fillAndKill(target, store);
    const program = join(dirname(realpathSync(INITDB)), 'pg_dump');
    const dump = execFileSync(program, ['--inserts', '--no-owner', store], { encoding: 'utf8' });
    // Without psql's own commands and the comments, any client can run it.
    const sql = dump.replace(/^(\\(un)?restrict .*|--( .*)?)\n/gm, '').replace(/\n{3,}/g, '\n\n');
    writeFileSync(join(emptyFolder(target, 'postgres'), 'dump.sql'), sql);
    await writeExpected(target, plan, postgres);
  } finally {
    await postgres.stop();
  }
}

function emptyFolder({ folder }: Target, name: string) {
  rmSync(join(folder, name), { recursive: true, force: true });
  mkdirSync(join(folder, name), { recursive: true });
  return join(folder, name);
}

/** What the release itself makes of the backup. */
async function writeExpected({ build, folder, scratch }: Target, plan: Plan, postgres?: Postgres) {
  const engine = join(folder, postgres ? 'postgres' : 'sqlite');
  const home = mkdtempSync(join(scratch, 'restored-'));
  const store = await restore(folder, home, postgres);
  writeFileSync(join(engine, 'export.jsonl'), await exportOf(build, store));
  const server = await startServer(build, store, home);
  const seen = await carryOn(server, plan).finally(server.kill);
  ok(seen.answers.every(({ wasPrompted }) => wasPrompted !== false));
  writeJson(join(engine, 'expected.json'), { plan, seen });
}

async function fillAndKill({ build, scratch }: Target, store: string) {
  const data = join(scratch, 'data');
  mkdirSync(data);
  writeFileSync(join(data, 'hang'), '');
  const server = await startServer(build, store, scratch, `--data=${data}`);
  return fill(server, data).finally(server.kill);
}

const message = (id: string, text: string, query = ''): Call => ({
  path: `${CONVERSATIONS}/${id}/messages${query}`,
  body: { id: text.slice(0, 20), text },
});

/** Leaves work of every kind pending. */
async function fill(server: Server, data: string): Promise<Plan> {
  const { provider, messenger } = server;
  async function call(request: Call) {
    const { status, body } = await server.call(request);
    ok(status < 300, JSON.stringify(body));
    return body;
  }
  async function converse(id: string, options: object, ...texts: string[]) {
    const created = await call({ path: CONVERSATIONS, body: { id, ...options } });
    for (const text of texts) await call(message(id, text));
    return created;
  }

  await converse('confirming', { agent: 'pay' }, '20');
  const { token } = await converse('visitor', { visitor: true }, 'Send money');

  const entry = (day: string) => `On ${day} ${'I walked by the river. '.repeat(8)}`;
  provider.script('I see.', 'Go on.', 'The user likes rivers.');
  await converse('summary', { agent: 'diary' }, entry('Monday'), entry('Tuesday'));
  await until('the summary', () => provider.requests.length === 3);

  const history = [{ role: 'user', content: 'Send money' }];
  const completion = (messages: object[]) => ({
    path: '/v1/chat/completions',
    body: { model: 'clerk', user: 'ann', messages },
  });
  const { choices } = await call(completion(history));
  history.push({ role: 'assistant', content: choices[0].message.content });

  const form = new FormData();
  form.set('file', new Blob([zipOf({ 'agents.yml': DEPLOYED })]), 'deployed.zip');
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const deploy = await fetch(`${server.url}/v1/deploy`, { method: 'POST', headers, body: form });
  ok(deploy.ok, await deploy.text());
  const mica = {
    path: '/v1/chat',
    headers: { bot_name: 'deployed' },
    body: { sender: 'bo', message: 'Hi' },
  };
  await call(mica);

  // Three turns are cut short: in a tool, in an idempotent tool, and in a model call after a tool.
  await converse('in-tool', {});
  await call(message('in-tool', 'Post a letter', '?wait=false'));
  await call(message('in-tool', 'Hello', '?wait=false'));
  await until('mail', () => existsSync(join(data, 'mail.started')));
  await converse('in-idempotent-tool', {});
  await call(message('in-idempotent-tool', 'Charge my card', '?wait=false'));
  await until('charge_card', () => existsSync(join(data, 'charge_card.started')));
  const earlier = provider.requests.length;
  provider.script({ calls: [{ name: 'stamp', args: {}, id: 'call_stamp' }] }, { fault: 'silence' });
  await converse('in-model', { agent: 'writer' });
  await call(message('in-model', 'Stamp it', '?wait=false'));
  await until('the second model call', () => provider.requests.length === earlier + 2);

  // One delivery is half sent and held by this process. Another has failed, with one behind it.
  messenger.answers.held = [200, 'hang'];
  await call(fromMessenger('held', 'Choose a size'));
  await until('the held delivery', () => messenger.answers.held.length === 0);
  messenger.answers.refused = [503, 503, 503];
  await call(fromMessenger('refused', 'Hello'));
  await call(fromMessenger('refused', 'Send money'));
  await until('the refused delivery', () => messenger.answers.refused.length < 3);

  // With all 16 of its job workers busy, the server's own periodic jobs stay pending too.
  const busy = Array.from({ length: 15 }, (_, at) => `busy-${at}`);
  for (const user of busy) messenger.answers[user] = ['hang'];
  await Promise.all(busy.map((user) => call(fromMessenger(user, 'Hello'))));
  await until('busy workers', () => busy.every((user) => messenger.answers[user].length === 0));

  await converse('timer', { agent: 'leaving' }, 'Thanks');
  await sleep(1500);
  ok((await call({ path: `${CONVERSATIONS}/timer/export` })).turns.length === 1);

  const asVisitor = { authorization: `Bearer ${token}` };
  return {
    turns: {
      confirming: 1,
      visitor: 1,
      summary: 2,
      timer: 2,
      'in-tool': 2,
      'in-idempotent-tool': 1,
      'in-model': 1,
      'facebook:held': 1,
      'facebook:refused': 2,
    },
    deliveries: { held: 1, refused: 2, ...Object.fromEntries(busy.map((user) => [user, 1])) },
    calls: [
      // The same id again gets the stored answer, and no new turn.
      message('confirming', '20'),
      message('confirming', 'yes'),
      message('timer', 'no'),
      { ...message('visitor', '30'), headers: asVisitor },
      { ...message('confirming', 'Hello'), headers: asVisitor },
      { ...message('summary', 'Well?'), model: ['Rivers.'], prompted: 'The user likes rivers.' },
      completion([...history, { role: 'user', content: '40' }]),
      mica,
    ],
  };
}
