// npm run bench:teeth -- [--seed N] [BOT...]
import { createHash } from 'node:crypto';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { globSync } from 'tinyglobby';
import { BotError } from '../src/runtime/errors.ts';
import { openTestFile } from '../src/testing/run-file.ts';
import { loadSuite, type Suite } from '../src/testing/suite.ts';
import { mutationsOfCode, mutationsOfYaml, type Mutation } from './teeth/mutations.ts';

type Break = Mutation & { path: string };
type Trial = Break & { bot: string; isCaught: boolean };

const BREAKS = 10;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', default: '1' } },
});
const bots = positionals.length > 0 ? positionals : globSync('bots/**/agents.yml').map(dirname);
const trials: Trial[] = [];
for (const bot of bots.sort()) trials.push(...(await trialsOf(bot)));
printTable('bot', trials);
printTable('kind', trials);
console.log('Survivors:');
for (const { bot, path, line, kind, change } of trials.filter(({ isCaught }) => !isCaught)) {
  console.log(`- ${join(bot, path)}:${line}, ${kind}: ${change}`);
}

async function trialsOf(bot: string): Promise<Trial[]> {
  const folder = mkdtempSync(join(tmpdir(), 'troupe-bench-'));
  try {
    cpSync(bot, folder, { recursive: true, filter: (path) => !path.endsWith('.troupe') });
    symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
    const suite = await loadSuite(folder, {});
    if (!(await passes(suite))) throw new Error(`The tests of ${bot} fail before it is broken.`);

    const made: Trial[] = [];
    for (const each of breaksOf(suite)) {
      const isCaught = await catches(folder, each);
      if (isCaught !== undefined) made.push({ ...each, bot, isCaught });
      if (made.length === BREAKS) break;
    }
    if (made.length < BREAKS) console.log(`${bot} can be broken in only ${made.length} ways.`);
    return made;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Shuffled, with the kinds in turn, so that a kind with many places can't crowd out the rest. */
function breaksOf({ runnable: { bot } }: Suite): Break[] {
  const all = bot.files.flatMap((file) => {
    const path = relative(bot.folder, file);
    if (path.startsWith('..') || !/\.(yml|ts|py)$/.test(path)) return [];
    const text = readFileSync(file, 'utf8');
    const mutations = path.endsWith('.yml')
      ? mutationsOfYaml(text, [...bot.agents.keys()], drawFor(path))
      : mutationsOfCode(text);
    return mutations.map((mutation) => ({ ...mutation, path, order: drawFor(mutation.text) }));
  });
  const roundOf = ({ kind, order }: (typeof all)[number]): number =>
    all.filter((other) => other.kind === kind && other.order < order).length;
  return all.toSorted((a, b) => roundOf(a) - roundOf(b) || a.order - b.order);
}

/** From 0 up to 1, and the same for the same text and seed. */
function drawFor(text: string): number {
  return createHash('sha256').update(`${values.seed} ${text}`).digest().readUInt32BE() / 2 ** 32;
}

/** Undefined when the checker finds the break, which leaves nothing for the tests to show. */
async function catches(folder: string, { path, text }: Break): Promise<boolean | undefined> {
  const file = join(folder, path);
  const original = readFileSync(file);
  writeFileSync(file, text);
  try {
    return !(await passes(await loadSuite(folder, {})));
  } catch (error) {
    if (error instanceof BotError) return undefined;
    throw error;
  } finally {
    writeFileSync(file, original);
  }
}

async function passes({ runnable, files }: Suite): Promise<boolean> {
  for (const file of files) {
    const player = await openTestFile(runnable, file, 'replay');
    for (const test of file.tests) {
      if ((await player.play(test)).failures.length > 0) return false;
    }
  }
  return true;
}

function printTable(by: 'bot' | 'kind', all: Trial[]): void {
  const row = (name: string, some: Trial[]): string =>
    `| ${name} | ${some.filter(({ isCaught }) => isCaught).length} | ${some.length} |`;
  const rows = [...new Set(all.map((trial) => trial[by]))].sort().map((name) =>
    row(
      name,
      all.filter((trial) => trial[by] === name),
    ),
  );
  console.log(
    [`| ${by} | caught | made |`, '|---|---|---|', ...rows, row('all', all), ''].join('\n'),
  );
}
