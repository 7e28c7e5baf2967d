// How long the built command takes to start, as ratios to `node -e 0`. Needs Python 3, for a terminal.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROUNDS = Number(process.argv[2] ?? 11);
const at = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const CLI = at('../dist/cli/main.js');
const SHOP = at('../bots/shop');

const cwd = mkdtempSync(join(tmpdir(), 'troupe-startup-'));
// Nothing is inherited: NODE_EXTRA_CA_CERTS, for one, slows `node -e 0` and so flatters the ratios.
const env = { PATH: process.env.PATH, HOME: cwd, TERM: 'xterm-256color' };
const run = (program: string, args: string[]): string =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

/** Milliseconds until Node has exited. */
function toExit(...args: string[]): number {
  const start = performance.now();
  run(process.execPath, args);
  return performance.now() - start;
}

function toPrompt(...args: string[]): number {
  return Number(run('python3', [at('startup/first-prompt.py'), process.execPath, ...args]));
}

interface Case {
  name: string;
  goal?: number;
  time: () => number;
}

const CASES: Case[] = [
  { name: '`troupe --help`', time: () => toExit(CLI, '--help') },
  { name: '`check`, the bot of `init`', goal: 12, time: () => toExit(CLI, 'check', 'ts') },
  { name: '`check`, that of `init --python`', goal: 12, time: () => toExit(CLI, 'check', 'py') },
  { name: '`check bots/shop`', goal: 12, time: () => toExit(CLI, 'check', SHOP) },
  {
    name: '`chat`, first prompt, the bot of `init`',
    goal: 16,
    time: () => toPrompt(CLI, 'chat', 'ts'),
  },
  { name: '`chat`, first prompt, `bots/shop`', goal: 16, time: () => toPrompt(CLI, 'chat', SHOP) },
  { name: '`chat` in a pipe, greeting and exit', time: () => toExit(CLI, 'chat', 'ts') },
];

function median(times: number[]): number {
  return times.toSorted((a, b) => a - b)[times.length >> 1] ?? NaN;
}

try {
  toExit(CLI, 'init', 'ts');
  toExit(CLI, 'init', 'py', '--python');
  const bare: number[] = [];
  const rows = CASES.map((each) => ({ ...each, times: Array<number>() }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { time, times } of rows) {
      bare.push(toExit('-e', '0'));
      times.push(time());
    }
  }
  const ratio = (times: number[]): string => `${(median(times) / median(bare)).toFixed(1)}×`;
  console.log('| command | time | goal |\n| --- | --- | --- |');
  for (const { name, goal, times } of rows) {
    console.log(`| ${name} | ${ratio(times)} | ${goal ? `${goal}×` : ''} |`);
  }
  const base = median(bare).toFixed(0);
  console.log(
    `\nMedians of ${ROUNDS} runs. \`node -e 0\` took ${base} ms on Node ${process.version}.`,
  );
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
