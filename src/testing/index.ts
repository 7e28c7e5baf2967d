import { parseDocument, stringify } from 'yaml';
import { isJsonObject, type Json, type JsonObject } from '../json/json.ts';
import type { CompiledBot } from '../program/bot.ts';
import { compileToRun } from '../runtime/compile.ts';
import { BotError, UsageError } from '../runtime/errors.ts';
import type { BotOptions } from '../runtime/options.ts';
import { readTestFile } from './format/read.ts';
import type { TestFile } from './format/test.ts';
import { formatResult } from './report/text.ts';
import type { TestResult } from './result.ts';
import { openTestFile } from './run-file.ts';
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
    const runner = await openTestFile(runnable, file, mode);
    for (const warning of runner.warnings) process.emitWarning(warning);
    for (const test of file.tests) {
      const run = async (): Promise<void> => {
        const result = await runner.play(test);
        await runner.save();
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
  const runner = await openTestFile(runnable, file, mode);
  for (const each of file.tests) assertPassed(await runner.play(each), texts);
}

function assertPassed(result: TestResult, texts: ReadonlyMap<string, string>): void {
  if (result.failures.length > 0) throw new Error(formatResult(result, texts, { color: false }));
}

const SHOWN_AS = '(inline)';

/** Wraps a test in a file, so that it is checked and reported like any other. */
function readInline(
  given: string | JsonObject,
  bot: CompiledBot,
): { file: TestFile; texts: ReadonlyMap<string, string> } {
  const test = typeof given === 'string' ? parsed(given) : given;
  const content = { tests: [{ name: 'inline test', ...test }] };
  const text = stringify(content, { lineWidth: 0, aliasDuplicateObjects: false });
  const { tests, diagnostics, texts } = readTestFile(SHOWN_AS, bot, text);
  if (!tests) throw new BotError(diagnostics, texts, bot.files);
  return { file: tests, texts };
}

function parsed(yaml: string): JsonObject {
  const document = parseDocument(yaml);
  const [error] = document.errors;
  if (error) throw new UsageError(`The test is not valid YAML. ${error.message}`);
  const toJson: () => Json = document.toJS.bind(document);
  const test = toJson();
  if (isJsonObject(test)) return test;
  throw new UsageError('A test is a mapping with "turns". To run a test file, use loadTests.');
}
