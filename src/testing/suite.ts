import { compileToRun, type RunnableBot } from '../runtime/compile.ts';
import { BotError } from '../runtime/errors.ts';
import type { BotOptions } from '../runtime/options.ts';
import { checkTestFile } from './format/check.ts';
import { testFilesOf } from './format/find.ts';
import type { TestFile } from './format/test.ts';

/** A bot and its tests, all without errors. */
export interface Suite {
  runnable: RunnableBot;
  files: TestFile[];
  /** The text of each file of either, by `Span.file`. */
  texts: ReadonlyMap<string, string>;
}

/** Rejects with a `BotError` that holds every error of the bot, or else of its test files. */
export async function loadSuite(path: string, options: BotOptions): Promise<Suite> {
  const runnable = await compileToRun(path, options);
  const { bot } = runnable;
  const paths = testFilesOf(bot);
  const read = await Promise.all(paths.map((each) => checkTestFile(each, bot)));
  const texts = new Map([...runnable.texts, ...read.flatMap((each) => [...each.texts])]);
  const diagnostics = read.flatMap((each) => each.diagnostics);
  if (diagnostics.some(({ severity }) => severity === 'error')) {
    throw new BotError(diagnostics, texts, [...bot.files, ...paths]);
  }
  return {
    runnable: { ...runnable, warnings: [...runnable.warnings, ...diagnostics] },
    files: read.flatMap(({ tests }) => tests ?? []),
    texts,
  };
}
