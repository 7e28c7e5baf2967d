import { fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { desks, ENSEMBLE, SCENARIOS } from './bots.ts';
import { scriptedBot } from './model.ts';
import { memoryInUse, type Memory } from './probe.ts';
import { inStore } from './stages.ts';
import { cpuTimeOf, printTable } from './table.ts';

const AT_ONCE = 20;
const IDLE = 10_000;
const WARM_UP = 1000;
const TURNS_EACH = 10;
const SOAK_PARTS = 10;

/** Conversations are opened over HTTP, and each is left waiting at a flow's question. */
export async function idleConversations(folder: string): Promise<void> {
  const path = join(folder, 'desks.yml');
  writeFileSync(path, desks(10));
  const flags = ['--port=0', '--rate=1000000', `--store=${join(folder, 'idle.db')}`];
  const server = fork(
    new URL('../../src/cli/main.ts', import.meta.url),
    ['serve', path, ...flags],
    {
      execArgv: [...process.execArgv, `--import=${new URL('probe.ts', import.meta.url).href}`],
      env: { PATH: process.env.PATH, TROUPE_HOME: folder },
      stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    },
  );
  process.once('exit', () => server.kill());
  const log: unknown[] = await once(server.stdout ?? server, 'data');
  const base = `${/http:[^"]+/.exec(String(log[0]))?.[0] ?? ''}/v1/bots/desks/conversations`;
  async function post(route: string, body: object): Promise<void> {
    const headers = { 'content-type': 'application/json' };
    const reply = await fetch(base + route, {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
    });
    const text = await reply.text();
    if (!reply.ok) throw new Error(text);
  }
  const rows = [];
  let opened = 0;
  for (const count of [WARM_UP, IDLE / 2, IDLE / 2]) {
    await repeat(count, async () => {
      const id = `c${(opened += 1)}`;
      await post('', { id });
      await post(`/${id}/messages`, { text: 'Who orders books here?' });
    });
    server.send('measure');
    const memory = await new Promise<Memory>((resolve) => server.once('message', resolve));
    rows.push({ 'idle conversations': opened, ...memory });
  }
  server.disconnect();
  server.kill();
  await once(server, 'exit');
  printTable('Idle conversations in a server', rows);
}

/** Conversations of ten turns, twenty at a time, with an ensemble and an llm agent in equal parts. */
export async function soak(folder: string, turns: number): Promise<void> {
  const lanes = [];
  for (const { yaml, says } of [ENSEMBLE, ...SCENARIOS.slice(-1)]) {
    const bot = await scriptedBot(yaml);
    lanes.push({ bot, says, stage: await inStore(bot, join(folder, `soak-${lanes.length}.db`)) });
  }
  const perPart = turns / SOAK_PARTS;
  const rows = [];
  for (let part = 1; part <= SOAK_PARTS; part += 1) {
    let ms = 0;
    for (const { bot, says, stage } of lanes) {
      ms += await cpuTimeOf(() =>
        repeat(perPart / TURNS_EACH / lanes.length, async () => {
          const send = await stage.open();
          for (let turn = 1; turn <= TURNS_EACH; turn += 1) await send(says(turn));
        }),
      );
      bot.sent.length = 0;
    }
    const time = (ms / perPart).toFixed(2);
    rows.push({ turns: part * perPart, 'CPU ms a turn': time, ...(await memoryInUse()) });
  }
  for (const { bot, stage } of lanes) await Promise.all([stage.close(), bot.close()]);
  printTable('A soak, through the host and SQLite', rows);
}

async function repeat(times: number, work: () => Promise<void>): Promise<void> {
  await pLimit(AT_ONCE).map(Array.from({ length: times }), work);
}
