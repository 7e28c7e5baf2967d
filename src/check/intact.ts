import type { Diagnostic, Span } from '../diagnostics/diagnostic.ts';
import type { CompiledBot } from '../program/bot.ts';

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
