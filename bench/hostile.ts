// npm run bench:hostile -- [--seed N] [--runs N] [--per-removal N] [--only TEXT] [clean] [bank] [runtime]
import { spawn } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import type { Played } from './hostile/play.ts';
import { OF_THE_BANK, OF_THE_RUNTIME, textsAfter, type Removal } from './hostile/removals.ts';

const COPIED = ['package.json', 'src', 'schemas', 'tools', 'agents', 'bots/bank', 'bench/hostile'];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    runs: { type: 'string', default: '10000' },
    'per-removal': { type: 'string', default: '200' },
    only: { type: 'string', default: '' },
  },
});
const isWanted = (part: string): boolean => positionals.length === 0 || positionals.includes(part);

const copy = mkdtempSync(join(tmpdir(), 'troupe-bench-'));
try {
  for (const path of COPIED) cpSync(path, join(copy, path), { recursive: true });
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'));
  if (isWanted('clean')) await printClean(Number(values.runs));
  if (isWanted('bank')) await printRemovals('removed from the bank', OF_THE_BANK);
  if (isWanted('runtime')) await printRemovals('disabled in the runtime', OF_THE_RUNTIME);
} finally {
  rmSync(copy, { recursive: true });
}

/** In a process of its own, which loads the copy as it is now. */
async function play(first: number, runs: number, until: 'all' | 'first'): Promise<Played> {
  const args = ['bench/hostile/play.ts', 'bots/bank', values.seed, `${first}`, `${runs}`, until];
  const { stdout } = spawn(process.execPath, ['--import', 'tsx', ...args], {
    cwd: copy,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const parse: (text: string) => Played = JSON.parse;
  return parse(await textOf(stdout));
}

/** A conversation depends only on the seed and its number, so the cores can share them. */
async function printClean(runs: number): Promise<void> {
  const share = Math.ceil(runs / availableParallelism());
  const firsts = Array.from({ length: Math.ceil(runs / share) }, (_, at) => at * share);
  const parts = await Promise.all(
    firsts.map((first) => play(first, Math.min(share, runs - first), 'all')),
  );
  const totals = new Map<string, number>();
  for (const { runs: conversations, turns, depth, rejected } of parts) {
    if (rejected !== undefined) throw new Error(`The bank does not load: ${rejected}`);
    const { runsOf, setsOf, ...counts } = depth;
    for (const [name, count] of Object.entries({
      conversations,
      turns,
      ...counts,
      ...runsOf,
      ...setsOf,
    }))
      totals.set(name, (totals.get(name) ?? 0) + count);
  }
  const holes = parts.flatMap((part) => part.holes);
  console.log({ ...Object.fromEntries(totals), holes });
  if (holes.length > 0) process.exitCode = 1;
}

async function printRemovals(title: string, removals: Removal[]): Promise<void> {
  console.log(`\n| ${title} | found in conversation | finding |\n|---|---|---|`);
  for (const removal of removals.filter(({ name }) => name.includes(values.only))) {
    const texts = textsAfter(removal, copy);
    const originals = [...texts.keys()].map(
      (file) => [file, readFileSync(join(copy, file))] as const,
    );
    for (const [file, text] of texts) writeFileSync(join(copy, file), text);
    const {
      runs,
      holes: [hole],
      rejected,
    } = await play(0, Number(values['per-removal']), 'first');
    for (const [file, text] of originals) writeFileSync(join(copy, file), text);
    const found = hole ? `${hole.run} | ${hole.message}` : `none in ${runs} |`;
    console.log(
      `| ${removal.name} | ${rejected === undefined ? found : `- | \`check\` rejects it: ${rejected}`} |`,
    );
  }
}
