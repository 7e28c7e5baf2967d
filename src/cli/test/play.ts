import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Test } from '../../spec/tests/test.ts';
import { TestFault } from '../../testing/fault.ts';
import { openPlayer, type Player } from '../../testing/player.ts';
import { passesIn, type Verdict } from '../../testing/report/report.ts';
import type { TestResult } from '../../testing/result.ts';
import type { TestFlags } from './flags.ts';
import type { Selection } from './select.ts';

/** Plays tests side by side, and gives their verdicts in the order of the files. */
export async function* play(
  selections: Selection[],
  flags: TestFlags,
  signal: AbortSignal,
): AsyncGenerator<Verdict> {
  const { concurrency = availableParallelism(), repeat = 1, minPassRate = 100 } = flags;
  const mode = flags.record ? 'record' : flags.live ? 'live' : 'replay';
  const limit = pLimit(concurrency);
  setMaxListeners(0, signal);

  const files = selections.map(({ entry, suite, file, tests }) => {
    let opening: Promise<Player> | undefined;
    const open = (): Promise<Player> => (opening ??= openPlayer(suite.runnable, file, mode));
    const verdicts = tests.map(async (test): Promise<Verdict> => {
      const runs = Array.from({ length: repeat }, () => limit(resultOf, open, test, signal));
      const results = await Promise.all(runs);
      const hasPassed = passesIn(results) * 100 >= minPassRate * repeat;
      return { bot: entry, file: file.file, test, results, hasPassed };
    });
    return { open, verdicts };
  });

  try {
    for (const { open, verdicts } of files) {
      for (const pending of verdicts) {
        const verdict = await pending;
        signal.throwIfAborted();
        yield verdict;
      }
      if (mode === 'record') await (await open()).save();
    }
  } finally {
    limit.clearQueue();
  }
}

/** Whatever stops one test, such as a recording that can't be read, leaves the others to run. */
async function resultOf(
  open: () => Promise<Player>,
  test: Test,
  signal: AbortSignal,
): Promise<TestResult> {
  try {
    signal.throwIfAborted();
    return await (await open()).play(test, signal);
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    const failure = error instanceof TestFault ? error.failure : { message };
    return { test, exchanges: [], failures: [failure], ms: 0 };
  }
}
