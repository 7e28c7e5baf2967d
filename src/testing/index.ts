import type { JsonObject } from '../json/json.ts';
import { compileToRun } from '../runtime/compile.ts';
import { UsageError } from '../runtime/errors.ts';
import type { BotOptions } from '../runtime/options.ts';
import { readInline } from './inline.ts';
import { openPlayer } from './player.ts';
import { formatResult } from './report/text.ts';
import type { TestResult } from './result.ts';
import { loadSuite } from './suite.ts';

export interface TestOptions extends BotOptions {
  /** Only `record` and `live` call a model. By default `replay`. */
  mode?: 'replay' | 'record' | 'live';
}

export interface BotTest {
  name: string;
  file: string;
  /** Rejects with the failure, as `troupe test` shows it. */
  run: () => Promise<void>;
}

/** The tests in a bot's `*.test.yml` files, for any test runner. */
export async function loadTests(
  bot: string,
  { mode = 'replay', ...options }: TestOptions = {},
): Promise<BotTest[]> {
  const { runnable, files, texts } = await loadSuite(bot, options);
  const tests: BotTest[] = [];
  for (const file of files) {
    const player = await openPlayer(runnable, file, mode);
    for (const warning of player.warnings) process.emitWarning(warning);
    for (const test of file.tests) {
      const run = async (): Promise<void> => {
        const result = await player.play(test);
        await player.save();
        assertPassed(result, texts);
      };
      tests.push({ name: test.name, file: file.file, run });
    }
  }
  if (tests.length > 0) return tests;
  throw new UsageError(`${bot} has no tests. Write a NAME.test.yml beside it.`);
}

/** Runs one test, written as an item of `tests` is. Rejects with the failure. */
export async function runTest(
  bot: string,
  test: string | JsonObject,
  { mode = 'replay', ...options }: TestOptions = {},
): Promise<void> {
  if (mode === 'record') {
    throw new UsageError('A recording is kept beside its test file. Move the test into one.');
  }
  const runnable = await compileToRun(bot, options);
  const { file, texts } = readInline(test, runnable.bot);
  const player = await openPlayer(runnable, file, mode);
  for (const each of file.tests) assertPassed(await player.play(each), texts);
}

function assertPassed(result: TestResult, texts: ReadonlyMap<string, string>): void {
  if (result.failures.length > 0) throw new Error(formatResult(result, texts, { color: false }));
}
