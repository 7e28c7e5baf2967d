// Model calls, prompt tokens and waiting, beside MICA, for the same conversations with its own bots.
// Usage: npm run bench:mica -- --mica DIR --python PATH [--first-token-ms 300] [--token-ms 15] [--log FILE]
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { insurance, retailBanking, transferMoney } from './mica/finance.ts';
import { startModel } from './mica/model.ts';
import { assertSameWork, play } from './mica/play.ts';
import { startMica, startTroupe } from './mica/runtimes.ts';
import { bookstore, customerService, shoppingAssistant } from './mica/shops.ts';
import { byKind, profile, ratios, type Comparison } from './mica/tables.ts';

const SCRIPTS = [
  bookstore,
  customerService,
  insurance,
  retailBanking,
  shoppingAssistant,
  transferMoney,
];

const { values: flags } = parseArgs({
  options: {
    mica: { type: 'string', default: '' },
    python: { type: 'string', default: '' },
    'first-token-ms': { type: 'string', default: '300' },
    'token-ms': { type: 'string', default: '15' },
    log: { type: 'string' },
  },
});
const latency = {
  firstTokenMs: Number(flags['first-token-ms']),
  tokenMs: Number(flags['token-ms']),
};
if (!existsSync(join(flags.mica, 'mica/manager.py')) || !existsSync(flags.python)) {
  console.error('Give --mica, a copy of MICA, and --python, the path of a Python that can run it.');
  process.exit(2);
}
if (!(latency.firstTokenMs >= 0 && latency.tokenMs >= 0)) {
  console.error('--first-token-ms and --token-ms take a number of milliseconds.');
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), 'troupe-mica-'));
const stage = { mica: resolve(flags.mica), scratch, model: await startModel(), latency };
const theirs = startMica(stage.mica, resolve(flags.python), scratch);
const ours = startTroupe(join(scratch, 'home'));
const bots: Comparison[] = [];
try {
  for (const script of SCRIPTS) {
    const [mica, troupe] = await Promise.all([
      play(stage, theirs, script),
      play(stage, ours, script),
    ]);
    bots.push({ name: script.bot, mica, troupe });
    assertSameWork(script, mica, troupe);
  }
} finally {
  if (flags.log !== undefined) writeFileSync(flags.log, JSON.stringify(bots, null, 2));
  await Promise.all([theirs.close(), ours.close()]);
  stage.model.close();
  rmSync(scratch, { recursive: true, force: true });
}

const total = {
  name: '**all**',
  mica: bots.flatMap(({ mica }) => mica),
  troupe: bots.flatMap(({ troupe }) => troupe),
};
console.log(
  [
    `Troupe / MICA, with a scripted model that takes ${latency.firstTokenMs} ms, plus ${latency.tokenMs} ms for each token that it writes.`,
    ratios('bot', [...bots, total]),
    ratios('turn', byKind(total)),
    profile(total),
  ].join('\n\n'),
);
