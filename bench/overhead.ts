// The runtime's own cost for a routed turn with one tool call, beside other frameworks.
// Usage: npm run bench:overhead -- [--rounds 20] [--warm-up 800] [--only PATTERN] [--profile FOLDER]
import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { INITDB, startPostgres } from '../test/support/postgres.ts';
import { startContender, type Contender, type Round } from './overhead/contender.ts';
import { startModel } from './overhead/model.ts';

const TURNS_IN_ROUND = 20;
const CALLS_IN_TURN = 3;

interface Entrant {
  name: string;
  contender: Contender;
  rounds: Round[];
}

const { values: flags } = parseArgs({
  options: {
    rounds: { type: 'string', default: '20' },
    'warm-up': { type: 'string', default: '800' },
    only: { type: 'string', default: '' },
    profile: { type: 'string' },
  },
});
if (!existsSync(new URL('peers/node_modules', import.meta.url))) {
  console.error('The peers are not installed. Run `npm ci --prefix bench/peers`.');
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), 'troupe-overhead-'));
const model = await startModel();
const wanted = new RegExp(flags.only, 'i');
const ON_POSTGRES = 'Troupe, durable on PostgreSQL';
const postgres = wanted.test(ON_POSTGRES) && existsSync(INITDB) ? await startPostgres() : undefined;
if (!existsSync(INITDB)) console.error('PostgreSQL is not installed, so its row is left out.');

const TROUPE = 'overhead/troupe.js';
const FIELD: [name: string, module: string, options?: object][] = [
  ['Bare loop on `openai`', 'peers/overhead/bare.js'],
  ['Troupe', TROUPE],
  ['`@openai/agents`', 'peers/overhead/openai-agents.js'],
  ['`ai`', 'peers/overhead/ai.js'],
  ['LangGraph.js', 'peers/overhead/langgraph.js'],
  ['Troupe, TypeScript tool in the sandbox', TROUPE, { toolFile: 'tools.ts' }],
  ['Troupe, Python tool in the sandbox', TROUPE, { toolFile: 'tools.py' }],
  ['Troupe, durable on SQLite', TROUPE, { store: join(scratch, 'store.db') }],
];
if (postgres) FIELD.push([ON_POSTGRES, TROUPE, { store: postgres.url }]);

async function play({ name, contender }: Entrant, turns: number): Promise<Round> {
  const before = model.calls();
  const round = await contender.run(turns);
  assert.equal(model.calls() - before, turns * CALLS_IN_TURN, `${name} made other model calls.`);
  return round;
}

function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}

function figuresOf({ rounds }: Entrant): number[] {
  const latencies = rounds.flatMap((round) => round.latencies);
  const cpu = rounds.reduce((sum, round) => sum + round.cpu, 0) / latencies.length;
  return [cpu, percentile(latencies, 0.5), percentile(latencies, 0.99)];
}

function printToolTimes(entries: Entrant[]): void {
  console.log('\n| | the tool call alone, p50 |\n| --- | ---: |');
  for (const { name, rounds } of entries) {
    const times = rounds.flatMap((round) => round.toolTimes);
    if (times.length > 0) console.log(`| ${name} | ${percentile(times, 0.5).toFixed(2)} ms |`);
  }
}

function printTable(entries: Entrant[]): void {
  const [base = []] = entries.map(figuresOf);
  console.log('| | CPU for a turn | latency, p50 | latency, p99 |\n| --- | ---: | ---: | ---: |');
  for (const entry of entries) {
    const cells = figuresOf(entry).map(
      (ms, column) => `${(ms / (base[column] ?? NaN)).toFixed(2)}× (${ms.toFixed(2)} ms)`,
    );
    console.log(`| ${[entry.name, ...cells].join(' | ')} |`);
  }
}

/** The goal: Troupe takes less CPU time than each framework. */
function printVerdict(entries: Entrant[]): void {
  const troupe = entries.find(({ name }) => name === 'Troupe');
  const frameworks = entries.filter(({ name }) => !/^(Troupe|Bare)/.test(name));
  if (!troupe || frameworks.length === 0) return;
  const cpuOf = (entry: Entrant): number => figuresOf(entry)[0] ?? NaN;
  const ahead = frameworks.filter((entry) => cpuOf(entry) <= cpuOf(troupe)).map(({ name }) => name);
  console.log(
    `\nThe goal is ${ahead.length === 0 ? 'met: Troupe is ahead of every framework' : `missed: Troupe is behind ${ahead.join(', ')}`}.`,
  );
}

const entries: Entrant[] = [];
try {
  for (const [name, module, given] of FIELD.filter(([name]) => wanted.test(name))) {
    const options = { ...given, url: model.url, scratch };
    const profiling = flags.profile ? ['--cpu-prof', `--cpu-prof-dir=${flags.profile}`] : [];
    const contender = await startContender(new URL(module, import.meta.url), options, profiling);
    entries.push({ name, contender, rounds: [] });
  }
  await Promise.all(entries.map(({ contender }) => contender.run(Number(flags['warm-up']))));
  for (let round = 0; round < Number(flags.rounds); round++) {
    // Each round starts one place further on, so that no contender is always first.
    const first = round % entries.length;
    for (const entry of [...entries.slice(first), ...entries.slice(0, first)]) {
      entry.rounds.push(await play(entry, TURNS_IN_ROUND));
    }
  }
  printTable(entries);
  printToolTimes(entries);
  printVerdict(entries);
} finally {
  await Promise.all(entries.map(({ contender }) => contender.close()));
  await postgres?.stop();
  model.close();
  rmSync(scratch, { recursive: true, force: true });
}
