import { quote } from '../../diagnostics/report.ts';
import { closest, didYouMean } from '../../diagnostics/suggest.ts';
import type { CompiledBot, Exit, Fallback } from '../../program/bot.ts';
import { BOUNDS } from '../bounds.ts';
import type { BotScope, Scope } from '../scope.ts';
import { field, nameOf, numberOf, textOf, type Node, type Scalar } from '../yaml/node.ts';

const DEFAULT_MISSES = 3;

export function fallbackOf(node: Node | undefined, scope: Scope): { fallback?: Fallback } {
  const written = textOf(node);
  if (!written?.text.trim()) return {};
  return {
    fallback: named(written, scope) ?? {
      kind: 'text',
      text: scope.translator.template(written, scope),
    },
  };
}

export function exitOf(node: Node | undefined, scope: Scope): { exit?: Exit } {
  const written = textOf(node);
  if (!written?.text.trim()) return {};
  const { text, span } = written;
  const schedule = scope.language.authored.parseExitPolicy(text.slice(0, BOUNDS.shortText));
  for (const step of schedule) step.say &&= scope.translator.text({ text: step.say, span });
  return { exit: named(written, scope) ?? { kind: 'policy', text, schedule } };
}

/** The top-level `escalation`. */
export function escalationOf(
  node: Node | undefined,
  { agents, report }: BotScope,
): Pick<CompiledBot, 'escalation'> {
  const name = textOf(field(node, 'agent') ?? node);
  if (!name) return {};
  const { text: agent, span } = name;
  const names = [...agents.values()].flatMap((each) => (each.isEvent ? [] : each.name));
  if (names.includes(agent)) {
    const afterMisses = numberOf(field(node, 'after_misses')) ?? DEFAULT_MISSES;
    return { escalation: { agent, afterMisses, span } };
  }
  report.error({
    code: 'unknown-agent',
    message: `${quote(agent)} is not an agent of this bot`,
    span,
    ...didYouMean(nameOf(name), names, 'name a flow that has an "escalate" step'),
  });
  return {};
}

/** `default` or an agent. Anything else is prose, though one word is more likely a misspelt name. */
function named({ text, span }: Scalar, scope: Scope): (Fallback & Exit) | undefined {
  const name = text.trim();
  if (scope.agents.has(name)) return { kind: 'agent', agent: name };
  if (name.toLowerCase() === 'default') return { kind: 'default' };
  const meant =
    /^[\p{L}\p{N}_-]+$/u.test(name) && closest(name, ['default', ...scope.agents.keys()]);
  if (meant) {
    scope.report.warning({
      code: 'unknown-agent',
      message: `${quote(name)} is not an agent of this bot, so it is taken as text`,
      span,
      remedy: `did you mean ${quote(meant.name)}?`,
    });
  }
  return undefined;
}
