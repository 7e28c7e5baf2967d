import { compileBot, type BotSource, type Compilation } from '../spec/compile.ts';
import type { Diagnostic } from '../spec/diagnostic.ts';
import { inOrder, reportInto } from '../spec/report.ts';
import type { Tool } from '../spec/tool.ts';
import { RULES } from './rules.ts';
import { ignoresIn } from './silencing/comments.ts';
import { silence } from './silencing/silence.ts';

export interface Checked extends Compilation {
  /** It compiled without an error, so every rule has run. */
  isWhole: boolean;
}

/** Compiles a bot and runs every rule on it. It runs none of the bot's code. */
export async function checkBot(
  source: BotSource,
  options: { hostTools?: Tool[] } = {},
): Promise<Checked> {
  const compilation = await compileBot(source, options);
  const { bot, texts } = compilation;
  const fatal = new Set(compilation.diagnostics.filter(isError));
  const isWhole = fatal.size === 0;
  const found = [...compilation.diagnostics];
  for (const { needsWholeBot, check } of RULES) {
    if (bot && (isWhole || !needsWholeBot)) check(bot, reportInto(found), texts);
  }
  const diagnostics = inOrder(silence(found, ignoresIn(texts), fatal), [...texts.keys()]);
  return { ...compilation, diagnostics, isWhole };
}

export function isError({ severity }: Diagnostic): boolean {
  return severity === 'error';
}
