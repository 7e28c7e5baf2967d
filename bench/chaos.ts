// Kills servers under load, and counts what was lost or done twice. See docs/benchmarks.md.
import { setMaxListeners } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { DurableRuntime } from '../src/runtime/durable/runtime.ts';
import { seeded } from '../src/testing/samples/random.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { audit, type Audit } from './chaos/audit.ts';
import { LEDGER, startModel, writeBot } from './chaos/bot.ts';
import { Fleet } from './chaos/fleet.ts';
import { User, type Sent } from './chaos/user.ts';

const PROCESSES = 3;
const MODEL_MS = 300;
const PATIENCE_MS = 180_000;

type Result = Audit & { crashes: number; calm: string; killing: string };

const { values: flags } = parseArgs({
  options: {
    store: { type: 'string', multiple: true, default: ['postgres', 'sqlite'] },
    conversations: { type: 'string', default: '1000' },
    kills: { type: 'string', default: '50' },
    calm: { type: 'string', default: '30' },
    seed: { type: 'string', default: '1' },
  },
});

const results = new Map<string, Result>();
for (const kind of flags.store) results.set(kind, await run(kind));
for (const [kind, { calm, killing, ...counts }] of results) {
  console.log(kind);
  console.table([counts]);
  console.log(`calm:    ${calm}\nkilling: ${killing}\n`);
}
// Servers that fail every turn lose nothing and double nothing, so most turns must also be paid.
const isSound = [...results.values()].every(
  ({ messages, lost, doubled, runTwice, untrue, unknown, failed, crashes }) =>
    lost + doubled + runTwice + untrue + crashes === 0 && unknown + failed < messages / 2,
);
process.exit(isSound ? 0 : 1);

async function run(kind: string): Promise<Result> {
  const random = seeded(Number(flags.seed));
  const scratch = mkdtempSync(join(tmpdir(), 'troupe-chaos-'));
  const postgres = kind === 'postgres' ? await startPostgres() : undefined;
  const location = postgres?.url ?? join(scratch, 'conversations.db');
  const model = await startModel(MODEL_MS);
  const data = join(scratch, 'data');
  const fleet = new Fleet(
    [
      writeBot(scratch),
      '--store',
      location,
      '--data',
      data,
      '--model',
      'openai/stand-in',
      '--rate',
      '999999999',
    ],
    { PATH: process.env.PATH, TROUPE_HOME: scratch, ...model.env.openai },
    random,
  );
  const giveUp = new AbortController();
  setMaxListeners(0, giveUp.signal);
  try {
    await Promise.all(Array.from({ length: PROCESSES }, () => fleet.add()));
    const ids = Array.from({ length: Number(flags.conversations) }, (_, at) => `c${at}`);
    const users = new Map(ids.map((id) => [id, new User(id, fleet, giveUp.signal)]));
    await Promise.all([...users.values()].map((user) => user.open()));

    let goesOn = true;
    const began = performance.now();
    const talking = Promise.all([...users.values()].map((user) => user.talk(() => goesOn, random)));
    await Promise.race([talking, sleep(1000 * Number(flags.calm))]);
    const firstKill = performance.now();
    for (let kill = 1; kill <= Number(flags.kills); kill += 1) {
      await fleet.killOne();
      await fleet.add();
      if (kill === Math.ceil(Number(flags.kills) / 2)) await postgres?.restart();
      process.stderr.write(`${kind}: kill ${kill}\r`);
      await sleep(4000 * random());
    }
    goesOn = false;
    const lastKill = performance.now();
    setTimeout(() => giveUp.abort(), PATIENCE_MS).unref();
    await talking;

    const sent = new Map([...users].map(([id, user]) => [id, user.sent]));
    const all = [...sent.values()].flat();
    const store = await DurableRuntime.open(location);
    const found = await audit(sent, store, readFileSync(join(data, LEDGER), 'utf8'));
    await store.close();
    return {
      ...found,
      crashes: fleet.crashes,
      calm: paceOf(all, began, firstKill),
      killing: paceOf(all, firstKill, lastKill),
    };
  } finally {
    giveUp.abort();
    await fleet.stop();
    await model.close();
    await postgres?.stop();
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Turns answered a second in a period, and the latency of those sent in it. */
function paceOf(all: Sent[], from: number, to: number): string {
  const isWithin = (time = Infinity): boolean => time >= from && time < to;
  const rate = (1000 * all.filter(({ answeredAt }) => isWithin(answeredAt)).length) / (to - from);
  const waits = all
    .filter(({ sentAt }) => isWithin(sentAt))
    .map(({ sentAt, answeredAt = Infinity }) => (answeredAt - sentAt) / 1000)
    .sort((a, b) => a - b);
  const at = (share: number): string => (waits[Math.floor(share * waits.length)] ?? NaN).toFixed(2);
  return `${rate.toFixed(0)} turns/s over ${((to - from) / 1000).toFixed(0)} s, p50 ${at(0.5)} s, p99 ${at(0.99)} s`;
}
