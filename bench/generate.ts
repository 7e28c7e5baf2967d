// npm run bench:generate -- [FOLDER...]
import { relative } from 'node:path';
import { findBots } from '../src/cli/find-bots.ts';
import { compileToRun } from '../src/runtime/compile.ts';
import { BotError } from '../src/runtime/errors.ts';
import { kindOf } from '../src/testing/coverage/coverage.ts';
import { generate } from '../src/testing/generate/generate.ts';

const KINDS = ['branch', 'route', 'step'];
const folders = process.argv.length > 2 ? process.argv.slice(2) : ['bots'];
const { entries } = await findBots(folders, { onlyBots: true });
const totals = KINDS.map(() => ({ reached: 0, all: 0 }));
const notes: string[] = [];

console.log(
  '| bot | tests | branches | routes | steps of flows |\n| --- | --- | --- | --- | --- |',
);
for (const entry of entries) {
  const runnable = await compileToRun(entry, {}).catch((error: unknown) => {
    if (!(error instanceof BotError)) throw error;
    notes.push(`${entry} doesn't load by itself, and is left out.`);
  });
  if (!runnable) continue;
  const { tests, points, reached, missed } = await generate(runnable, new AbortController().signal);
  const cells = totals.map((total, at) => {
    const all = points.filter((point) => kindOf(point) === KINDS[at]);
    const count = all.filter(({ key }) => reached.has(key)).length;
    total.reached += count;
    total.all += all.length;
    return `${count}/${all.length}`;
  });
  console.log(`| ${[relative('', entry), tests.length, ...cells].join(' | ')} |`);
  for (const { point, what, why } of missed) {
    notes.push(`${point.span.file}:${point.span.line}: ${what}: ${why}`);
  }
}
console.log(`| all | | ${totals.map(({ reached, all }) => `${reached}/${all}`).join(' | ')} |`);
console.log(['', ...notes].join('\n'));
