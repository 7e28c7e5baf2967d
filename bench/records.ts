// Lists and reports over many stored conversations, and what recording adds to a turn's commit.
// Usage: npm run bench:records -- [--conversations 100000] [--keep FILE]
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import Database from 'libsql';
import type { TurnEvent } from '../src/engine/events.ts';
import { newState, type TranscriptEntry } from '../src/engine/state.ts';
import { languageOf } from '../src/language/packs.ts';
import { reportOn } from '../src/runtime/durable/report.ts';
import { connectStore, isPostgres } from '../src/store/open.ts';
import type { ListQuery } from '../src/store/records.ts';
import type { Store } from '../src/store/store.ts';
import { INITDB, queryPostgres, startPostgres } from '../test/support/postgres.ts';
import { median } from './growth/table.ts';

const ROUNDS = 7;
const COMMITS = 300;
const DAY = 86_400_000;

const { values: flags } = parseArgs({
  options: { conversations: { type: 'string', default: '100000' }, keep: { type: 'string' } },
});
const size = Number(flags.conversations);
const now = Date.now();

const LISTS: [name: string, query: Partial<ListQuery>][] = [
  ['the newest 100', {}],
  ['100 from the middle', { until: now - 14 * DAY }],
  ['escalated (0.1%)', { status: 'escalated' }],
  ['status failed (1%)', { status: 'failed' }],
  ['outcome completed (60%)', { outcome: 'completed' }],
  ['an agent and an outcome (1%)', { agent: 'refund', outcome: 'failed' }],
  ['the oldest version (33%)', { version: 'v0' }],
  ['completed on the oldest version (30%)', { version: 'v0', outcome: 'completed' }],
  ['the last 20 days, by id', { since: now - 20 * DAY, order: 'id' }],
  ['a word in every conversation', { search: 'order' }],
  ['a word in one', { search: `order ${size / 2} has` }],
];

/** A month of conversations, each with 5 turns, 2 tasks and 3 model calls. One in ten is escalated. */
function seed(): string {
  const state = JSON.stringify({ ...newState(''), results: { find: { text: 'x'.repeat(1000) } } });
  const pick = (by: string, ...texts: string[]): string =>
    `CASE (${by}) % ${texts.length} ${texts.map((text, at) => `WHEN ${at} THEN '${text}'`).join(' ')} END`;
  const common = (agent: string): string => `state_id, 'shop', at, version, ${agent}`;
  const agent = pick('n + k', 'order', 'refund', 'track', 'order', 'book', 'track', 'order');
  const outcomes = 'abandoned abandoned abandoned cancelled gave_up escalated escalated failed';
  const asked = ['do you sell', 'how much are', 'can I return', 'where are my', 'who makes'];
  const things = ['gift cards', 'bicycles', 'winter boots', 'teapots', 'lamps', 'kites', 'maps'];
  return `
CREATE TEMPORARY TABLE seeds AS
  WITH RECURSIVE numbers (n) AS (SELECT CAST(1 AS bigint) UNION ALL SELECT n + 1 FROM numbers WHERE n < ${size})
  SELECT n, (n * 2654435761 % 4294967296) || '-0000-4000-8000-000000000000' AS state_id,
    ${now - 29 * DAY} + n * ${Math.floor((29 * DAY) / size)} AS at, 'v' || (n * 3 / ${size + 1}) AS version
  FROM numbers;
CREATE TEMPORARY TABLE few AS SELECT 1 AS k UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5;
INSERT INTO troupe_conversations (state_id, bot, id, entries, created_at, updated_at, state, status, last_version)
  SELECT state_id, 'shop', state_id, 1, at, at, '${state}',
    CASE WHEN n % 1000 = 1 THEN 'escalated' WHEN n % 100 = 0 THEN 'failed' ELSE 'waiting' END, version FROM seeds;
INSERT INTO troupe_entries SELECT state_id, 0, '{"kind":"user","text":"Thanks"}' FROM seeds;
INSERT INTO troupe_tasks SELECT ${common(agent)}, CAST(k AS text),
    ${pick('n * n / 13 + k', ...outcomes.split(' '), ...Array<string>(12).fill('completed'))},
    ${pick('n * n / 7', 'ask: email', 'ask: email', 'ask: date', 'call: pay')}, at, NULL
  FROM seeds, few WHERE k <= 2 ORDER BY n;
INSERT INTO troupe_tokens SELECT ${common(agent)}, k, 900 + n % 300, 60, 500 FROM seeds, few WHERE k <= 3 ORDER BY n;
INSERT INTO troupe_escalations SELECT ${common("'refund'")}, 1, ${pick('n / 10', 'billing', 'support', 'support')},
    ${pick('n / 10', 'taken', 'taken', 'taken', 'expired')}, n * 37 % 300000 FROM seeds WHERE n % 10 = 0;
INSERT INTO troupe_words SELECT ${common("''")}, k,
    'where is my parcel? i have been waiting for a week. your order ' || n || ' has left our warehouse, and comes on friday.',
    CASE WHEN k = 1 AND n % 5 = 0 THEN ${pick('n / 5', ...asked)} || ' ' || ${pick('n / 5', ...things)} || ' in size ' || n END
  FROM seeds, few ORDER BY n;`;
}

async function fill(location: string): Promise<void> {
  await (await connectStore(location)).close();
  // Autovacuum does this to a store that fills over a month.
  if (isPostgres(location)) {
    for (const script of [seed(), 'VACUUM ANALYZE']) await queryPostgres(location, script);
    return;
  }
  const database = new Database(location);
  database.exec(
    `PRAGMA cache_size = -500000; BEGIN; ${seed()} COMMIT; PRAGMA wal_checkpoint(TRUNCATE)`,
  );
  database.close();
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The tasks take turns, so that a busy moment slows them all. */
async function reads(store: Store): Promise<[string, number][]> {
  const tasks = LISTS.map(([name, query]) => ({
    name,
    times: Array<number>(),
    async work(): Promise<void> {
      const found = await store.list({ bot: 'shop', order: 'recent', limit: 100, ...query });
      assert(found.length > 0, name);
    },
  }));
  tasks.push({
    name: 'a report on the month',
    times: [],
    async work() {
      const { tasks } = await reportOn(store, { bot: 'shop', since: 0 }, languageOf('en'));
      assert.equal(
        Object.values(tasks).reduce((a, b) => a + b),
        2 * size,
      );
    },
  });
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const task of tasks) task.times.push(await timed(() => task.work()));
  }
  return tasks.map(({ name, times }) => [name, median(times)]);
}

/** A commit whose events have no `end` records nothing. */
async function commits(store: Store): Promise<{ bare: number; recorded: number }> {
  const tokens = { input: 900, output: 60, cached: 0 };
  const usage: TurnEvent = { type: 'usage', agent: 'order', model: 'm', tokens, ms: 1 };
  const tasks = [{ id: '1', agent: 'order', step: 'ask: email' }];
  const end: TurnEvent = { type: 'end', status: 'waiting', tasks, modelCalls: 1, tokens, ms: 1 };
  const transcript: TranscriptEntry[] = [
    { kind: 'user', text: 'Two tins of Assam, please.' },
    { kind: 'bot', agent: 'order', text: 'What is your email address?' },
  ];
  const times = { bare: Array<number>(), recorded: Array<number>() };
  for (let count = 0; count < 2 * COMMITS; count += 1) {
    const key = { bot: 'other', id: randomUUID() };
    const state = newState(randomUUID());
    await store.create(key, { state });
    await store.accept(key, { id: '1', input: { kind: 'message', text: 'Hi', images: [] } });
    const lease = await store.acquire(key);
    assert(lease);
    const events = count % 2 ? [usage, end] : [usage];
    const ms = await timed(() => store.commit(lease, { state: { ...state, transcript }, events }));
    times[count % 2 ? 'recorded' : 'bare'].push(ms);
  }
  return { bare: median(times.bare), recorded: median(times.recorded) };
}

async function measure(name: string, location: string): Promise<void> {
  await fill(location);
  const store = await connectStore(location);
  const rows = await reads(store);
  const { bare, recorded } = await commits(store);
  await store.close();
  const line = (what: string, ms: number, base: number): void =>
    console.log(`| ${what} | ${ms.toFixed(1)} ms | ${(ms / base).toFixed(2)} |`);
  console.log(`\n| ${name}, ${size.toLocaleString('en-US')} conversations | median | ratio |`);
  for (const [what, ms] of rows) line(what, ms, rows[0]?.[1] ?? NaN);
  line('a commit that records nothing', bare, bare);
  line('a commit with a task, tokens and words', recorded, bare);
}

const scratch = mkdtempSync(join(tmpdir(), 'troupe-records-'));
const postgres = existsSync(INITDB) ? await startPostgres() : undefined;
try {
  await measure('SQLite', flags.keep ?? join(scratch, 'store.db'));
  if (postgres) await measure('PostgreSQL', postgres.url);
  else console.error('PostgreSQL is not installed, so it is left out.');
} finally {
  await postgres?.stop();
  rmSync(scratch, { recursive: true, force: true });
}
