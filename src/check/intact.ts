import type { CompiledBot } from '../spec/bot.ts';
import type { Diagnostic } from '../spec/diagnostic.ts';

const TOP_LEVEL = /^[^\s#]/;
const ANCHOR = /(?:^|[\s[{,])&\S/;

/**
 * The bot with only those agents that no error touches. Undefined where an error may reach further
 * than one agent: it lies outside all of them, or in one whose anchors others may repeat.
 */
export function intactPartOf(
  bot: CompiledBot,
  errors: Diagnostic[],
  texts: ReadonlyMap<string, string>,
): CompiledBot | undefined {
  const file = bot.agents.get(bot.start)?.span.file ?? '';
  if (errors.some(({ span }) => span.file !== file)) return undefined;

  // Each line belongs to the top-level key above it, which is known by its own line.
  const owners: number[] = [];
  const anchoring = new Set<number>();
  let owner = 0;
  for (const [index, line] of (texts.get(file) ?? '').split('\n').entries()) {
    if (TOP_LEVEL.test(line)) owner = index + 1;
    if (ANCHOR.test(line)) anchoring.add(owner);
    owners.push(owner);
  }

  const damaged = new Set(errors.map(({ span }) => owners[span.line - 1] ?? 0));
  const starts = new Set([...bot.agents.values()].map(({ span }) => span.line));
  if ([...damaged].some((key) => !starts.has(key) || anchoring.has(key))) return undefined;
  const intact = [...bot.agents].filter(([, { span }]) => !damaged.has(owners[span.line - 1] ?? 0));
  return { ...bot, agents: new Map(intact) };
}
