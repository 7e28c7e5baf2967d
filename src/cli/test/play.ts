import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { UsageError } from '../../index.ts';
import { printableLine } from '../../terminal/printable.ts';
import type { Test } from '../../testing/format/test.ts';
import type { TestVerdict } from '../../testing/report/report.ts';
import { passesIn, type TestResult } from '../../testing/result.ts';
import { openTestFile, type TestFileRunner } from '../../testing/run-file.ts';
import type { TestFlags } from './flags.ts';
import type { Selection } from './select.ts';

/** Plays tests side by side, and gives their verdicts in the order of the files. */
export async function* play(
  selections: Selection[],
  flags: TestFlags,
  signal: AbortSignal,
): AsyncGenerator<TestVerdict> {
  const { concurrency = availableParallelism(), repeat = 1, minPassRate = 100 } = flags;
  const mode = flags.record ? 'record' : flags.live ? 'live' : 'replay';
  const limit = pLimit(concurrency);
  setMaxListeners(0, signal);

  const files = await Promise.all(
    selections.map(async (selection) => {
      const player = await openTestFile(selection.suite.runnable, selection.file, mode);
      return { ...selection, player };
    }),
  );
  for (const warning of files.flatMap(({ player }) => player.warnings)) {
    process.stderr.write(`warning: ${printableLine(warning)}\n`);
  }
  const verdicts = files.flatMap(({ entry, file, tests, player }) =>
    tests.map(async (test): Promise<TestVerdict> => {
      const runs = Array.from({ length: repeat }, () => limit(resultOf, player, test, signal));
      const results = await Promise.all(runs);
      const hasPassed = passesIn(results) * 100 >= minPassRate * repeat;
      return { bot: entry, file: file.file, test, results, hasPassed };
    }),
  );
  const allSettled = Promise.allSettled(verdicts);

  try {
    for (const verdict of verdicts) yield await verdict;
  } finally {
    // What was recorded has been paid for, so it is kept even when the run is cut short.
    await allSettled;
    for (const { player } of files) await player.save();
  }
}

/** Whatever stops one test, such as a server that won't start, leaves the others to run. */
async function resultOf(
  player: TestFileRunner,
  test: Test,
  signal: AbortSignal,
): Promise<TestResult> {
  signal.throwIfAborted();
  try {
    return await player.play(test, signal);
  } catch (error) {
    if (signal.aborted || error instanceof UsageError || !(error instanceof Error)) throw error;
    return { test, exchanges: [], failures: [{ message: error.message }], ms: 0 };
  }
}
