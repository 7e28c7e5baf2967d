import { quote } from '../../diagnostics/report.ts';
import { closest } from '../../diagnostics/suggest.ts';
import type { Exit, Fallback } from '../../program/bot.ts';
import { BOUNDS } from '../bounds.ts';
import type { Scope } from '../scope.ts';
import { textOf, type Node, type Scalar } from '../yaml/node.ts';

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
