import { compileBot, type BotSource, type Compilation } from '../spec/compile.ts';
import { inOrder, reportInto } from '../spec/report.ts';
import type { Tool } from '../spec/tool.ts';
import { RULES } from './rules.ts';

/** Compiles a bot and runs every rule on it. It runs none of the bot's code. */
export async function checkBot(
  source: BotSource,
  options: { hostTools?: Tool[] } = {},
): Promise<Compilation> {
  const compilation = await compileBot(source, options);
  const { bot, texts } = compilation;
  const diagnostics = [...compilation.diagnostics];
  const isWhole = diagnostics.every(({ severity }) => severity !== 'error');
  for (const { needsWholeBot, check } of RULES) {
    if (bot && (isWhole || !needsWholeBot)) check(bot, reportInto(diagnostics), texts);
  }
  return { ...compilation, diagnostics: inOrder(diagnostics, [...texts.keys()]) };
}
