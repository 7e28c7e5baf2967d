import { UsageError } from '../../index.ts';
import { compileToRun } from '../../runtime/compile.ts';
import { EXIT } from '../exit.ts';
import { optionsOf } from '../load.ts';
import { checkFlags, type TestFlags } from '../test/flags.ts';
import { loadBots, runTests } from '../test/run.ts';
import { findTargets, type TestTarget } from '../test/targets.ts';
import { watch } from '../test/watch.ts';

export async function test(given: string[], flags: TestFlags, signal: AbortSignal): Promise<void> {
  checkFlags(flags);
  const paths = given.length > 0 ? given : ['.'];
  if (flags.watch) return watch(paths, flags, signal);
  const targets = await findTargets(paths);
  if (flags.generate) return generate(targets, flags, signal);

  let hasPassed = false;
  const bots = await loadBots(targets, flags);
  // On exit, so that a reader who leaves early, as `head` does, can't turn a failure into success.
  process.once('exit', (status) => (process.exitCode = status || (hasPassed ? 0 : EXIT.fault)));
  hasPassed = await runTests(bots, flags, signal);
}

async function generate(
  targets: TestTarget[],
  flags: TestFlags,
  signal: AbortSignal,
): Promise<void> {
  if (flags.output !== undefined && targets.length > 1) {
    throw new UsageError(`--output holds the tests of one bot, and there are ${targets.length}.`);
  }
  const { generateFor } = await import('../test/generate.ts');
  for (const { entry } of targets) {
    await generateFor(await compileToRun(entry, optionsOf(flags)), flags, signal);
  }
}
