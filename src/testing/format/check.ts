import { checkBot, isError, type Checked } from '../../check/check.ts';
import { ignoresIn, silence } from '../../check/silence.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { testFilesOf } from './find.ts';
import type { readTestFile } from './read.ts';

/** Checks a bot and, once it compiles, its test files. */
export async function checkWithTests(entry: string): Promise<Checked> {
  const checked = await checkBot(entry);
  const { bot, fatal } = checked;
  if (!bot || fatal.length > 0) return checked;
  const files = await Promise.all(testFilesOf(bot).map((path) => checkTestFile(path, bot)));
  return {
    ...checked,
    diagnostics: [checked, ...files].flatMap(({ diagnostics }) => diagnostics),
    texts: new Map([checked, ...files].flatMap(({ texts }) => [...texts])),
  };
}

/** Reads a test file, without the warnings that its comments silence. */
export async function checkTestFile(
  path: string,
  bot: CompiledBot,
): Promise<ReturnType<typeof readTestFile>> {
  // A bot with no tests need not wait for their reader.
  const read = (await import('./read.ts')).readTestFile(path, bot);
  const { diagnostics, texts } = read;
  const errors = new Set(diagnostics.filter(isError));
  return { ...read, diagnostics: silence(diagnostics, ignoresIn(texts), errors) };
}
