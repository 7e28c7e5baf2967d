import {
  compileBot,
  type BotSource,
  type Compilation,
  type CompileOptions,
} from '../compiler/compile.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { inOrder, reportInto } from '../diagnostics/report.ts';
import { intactPartOf } from './intact.ts';
import { RULES } from './rules.ts';
import { ignoresIn } from './silencing/comments.ts';
import { silence } from './silencing/silence.ts';

export interface Checked extends Compilation {
  /** The errors of compiling. Only when there is none has every rule run in full. */
  fatal: Diagnostic[];
}

/** Compiles a bot and runs every rule on it. It runs none of the bot's code. */
export async function checkBot(source: BotSource, options: CompileOptions = {}): Promise<Checked> {
  const compilation = await compileBot(source, options);
  const { bot, texts } = compilation;
  const fatal = compilation.diagnostics.filter(isError);
  const isWhole = fatal.length === 0;
  const part = bot && !isWhole ? intactPartOf(bot, fatal, texts) : undefined;
  const found = [...compilation.diagnostics];
  for (const { needsWholeBot, check, checkPart } of RULES) {
    if (bot && (isWhole || !needsWholeBot)) check(bot, reportInto(found), texts);
    else if (part) checkPart?.(part, reportInto(found));
  }
  const diagnostics = inOrder(silence(found, ignoresIn(texts), new Set(fatal)), [...texts.keys()]);
  return { ...compilation, diagnostics, fatal };
}

export function isError({ severity }: Diagnostic): boolean {
  return severity === 'error';
}
