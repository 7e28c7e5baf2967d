import {
  compileBot,
  type BotSource,
  type Compilation,
  type CompileOptions,
} from '../compiler/compile.ts';
import type { Diagnostic, Span } from '../diagnostics/diagnostic.ts';
import { inOrder, reportInto } from '../diagnostics/report.ts';
import type { CompiledBot } from '../program/bot.ts';
import { RULES } from './rules.ts';
import { ignoresIn, silence } from './silence.ts';

export interface Checked extends Compilation {
  /** The compiler's errors. If there are any, some rules have not run in full. */
  fatal: Diagnostic[];
}

/** Checks the bot at this path. The CLI's checks the bot's test files too. */
export type Checker = (entry: string) => Promise<Checked>;

/** Compiles a bot and runs every rule on it. It runs none of the bot's code. */
export async function checkBot(source: BotSource, options: CompileOptions = {}): Promise<Checked> {
  const compilation = await compileBot(source, options);
  const { bot, texts } = compilation;
  const fatal = compilation.diagnostics.filter(isError);
  const isWhole = fatal.length === 0;
  const part = bot && !isWhole ? intactPartOf(bot, fatal, texts) : undefined;
  const found = [...compilation.diagnostics];
  const binding = [...fatal];
  for (const { needsWholeBot, isBinding, check, checkPart } of RULES) {
    const before = found.length;
    if (bot && (isWhole || !needsWholeBot)) check(bot, reportInto(found), texts);
    else if (part) checkPart?.(part, reportInto(found));
    if (isBinding) binding.push(...found.slice(before));
  }
  const kept = silence(found, ignoresIn(texts), new Set(binding));
  const diagnostics = inOrder(kept, [...texts.keys()]);
  return { ...compilation, diagnostics, fatal };
}

export function isError({ severity }: Diagnostic): boolean {
  return severity === 'error';
}

const TOP_LEVEL = /^[^\s#]/;
const ANCHOR = /(?:^|[\s[{,])&\S/;

/**
 * The bot with only those agents that no error touches. Undefined where an error may reach further
 * than one agent: it lies outside all of them, or in one whose anchors others may repeat.
 */
function intactPartOf(
  bot: CompiledBot,
  errors: Diagnostic[],
  texts: ReadonlyMap<string, string>,
): CompiledBot | undefined {
  // Each line belongs to the top-level key above it, which is known by its own place.
  const owners = new Map<string, string[]>();
  const anchoring = new Set<string>();
  for (const file of new Set([...bot.agents.values()].map(({ span }) => span.file))) {
    let owner = '';
    const lines = (texts.get(file) ?? '').split('\n').map((line, index) => {
      if (TOP_LEVEL.test(line)) owner = `${file}:${index + 1}`;
      if (ANCHOR.test(line)) anchoring.add(owner);
      return owner;
    });
    owners.set(file, lines);
  }
  const ownerOf = ({ span }: { span: Span }): string =>
    owners.get(span.file)?.[span.line - 1] ?? '';

  const damaged = new Set(errors.map(ownerOf));
  const starts = new Set([...bot.agents.values()].map(({ span }) => `${span.file}:${span.line}`));
  if ([...damaged].some((key) => !starts.has(key) || anchoring.has(key))) return undefined;
  const intact = [...bot.agents].filter(([, agent]) => !damaged.has(ownerOf(agent)));
  return { ...bot, agents: new Map(intact) };
}
