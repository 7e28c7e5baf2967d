// What `troupe tune` does for an agent that sorts Banking77 messages, with a real model.
// Usage: npm run bench:tune -- TRAIN.csv TEST.csv --model provider/name [--teacher provider/name]
//   [--each 4] [--budget 260] [--seed 1]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { parse } from 'csv-parse/sync';
import { stringify } from 'yaml';
import { shuffled, split } from '../src/testing/tune/cases.ts';

const INTENTS = [
  'card_arrival',
  'change_pin',
  'exchange_rate',
  'lost_or_stolen_card',
  'request_refund',
  'terminate_account',
  'top_up_failed',
  'verify_my_identity',
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: 'string' },
    teacher: { type: 'string' },
    each: { type: 'string', default: '4' },
    budget: { type: 'string', default: '260' },
    seed: { type: 'string', default: '1' },
  },
});
const { model, teacher, budget, seed } = values;
const each = Number(values.each);
const [trainFile, testFile] = positionals;
if (!trainFile || !testFile || !model) {
  console.error('Usage: npm run bench:tune -- TRAIN.csv TEST.csv --model provider/name');
  process.exit(2);
}

/** Gives these cases as many messages of each intent. */
function testsOf(cases: { name: string }[], file: string): object[] {
  const rows = shuffled(parse(readFileSync(file), { from: 2 }), seed, ([text = '']) => text);
  const chosen = INTENTS.flatMap((intent) =>
    rows.filter(([, label]) => label === intent).slice(0, each),
  );
  return chosen.map(([user, result], at) => ({ ...cases[at], turns: [{ user, result }] }));
}

// The split goes by names, so the held-out cases can be made to come from the test set alone.
const names = Array.from({ length: 2 * each * INTENTS.length }, (_, at) => ({
  name: `case ${at + 1}`,
}));
const { training, heldOut } = split(names, Number(seed));
const tests = [...testsOf(training, trainFile), ...testsOf(heldOut, testFile)];
const bot = {
  model: { name: model, temperature: 0, max_tokens: 300, timeout: 600 },
  sort: {
    type: 'llm agent',
    prompt: `Give the category of a bank customer's message: ${INTENTS.join(', ')}.`,
    returns: { enum: INTENTS },
  },
};

const folder = mkdtempSync(join(tmpdir(), 'troupe-bench-'));
writeFileSync(join(folder, 'agents.yml'), stringify(bot));
writeFileSync(join(folder, 'sort.test.yml'), stringify({ agent: 'sort', tests }));
console.log(`The bot and its tests are in ${folder}.`);

const cli = fileURLToPath(new URL('../src/cli/main.ts', import.meta.url));
const flags = { agent: 'sort', budget, seed, teacher, output: join(folder, 'sort.tune.patch') };
const args = Object.entries(flags).flatMap(([flag, value]) => (value ? [`--${flag}`, value] : []));
const run = spawnSync(process.execPath, [...process.execArgv, cli, 'tune', folder, ...args], {
  stdio: 'inherit',
});
process.exitCode = run.status ?? 1;
