import { INPUT, splitsOf } from '../../compiler/scope.ts';
import { closest, type Suggestion } from '../../diagnostics/suggest.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import type { Expression } from '../../program/expression.ts';

/** The arg, or `agent.arg`, that a bare word comes close to naming. */
export function nameMeantBy(
  word: Expression,
  agent: Agent,
  bot: CompiledBot,
): Suggestion | undefined {
  if (word.kind !== 'word') return undefined;
  const [owner, member] = splitsOf(word.text)[0] ?? [];
  if (owner === undefined)
    return closest(word.text, [...agent.args.map(({ name }) => name), INPUT]);
  const meant = closest(owner, [...bot.agents.keys(), ...bot.tools.keys()]);
  if (!meant) return undefined;
  const args = bot.agents.get(meant.name)?.args;
  const hasMember = args ? args.some(({ name }) => name === member) : meant.sure;
  return hasMember
    ? { ...meant, name: `${meant.name}${word.text.slice(owner.length)}` }
    : undefined;
}
