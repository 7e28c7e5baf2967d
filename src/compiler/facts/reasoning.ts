import { quote } from '../../diagnostics/report.ts';
import { isVariable, relationsOf, type Reasoning } from '../../program/facts.ts';
import type { BotScope } from '../scope.ts';
import { field, itemsOf, textOf, type Node } from '../yaml/node.ts';
import { rulesIn, tripleIn } from './rules.ts';

/** A kb agent's `facts`, `rules` and `learn`. Empty when it has none of them. */
export function reasoningIn(agent: Node, scope: BotScope): { reasoning?: Reasoning } {
  const { language, report } = scope;
  const reasoning: Reasoning = { facts: [], prose: [], rules: [] };
  for (const item of itemsOf(field(agent, 'facts'))) {
    const triple = tripleIn(item);
    const text = textOf(item)?.text.trim();
    const variable = (triple ?? text?.split(/\s+/))?.find(isVariable);
    if (variable) {
      report.error({
        code: 'bad-fact',
        message: `a fact can't hold the variable ${quote(variable)}`,
        span: item.span,
        remedy: 'write a name in its place, or make this a rule',
      });
    } else if (triple) reasoning.facts.push(triple);
    else if (text) reasoning.prose.push(text);
    else if (item.kind === 'list') {
      report.error({
        code: 'bad-fact',
        message: 'a fact has three parts: a subject, a relation and an object',
        span: item.span,
        remedy: 'write it as [Harvard, is in, Massachusetts], and quote a part that holds a comma',
      });
    }
  }
  reasoning.rules = rulesIn(field(agent, 'rules'), relationsOf(reasoning.facts, language), scope);

  const learn = textOf(field(agent, 'learn'))?.text;
  if (learn === 'conversation' || learn === 'bot') return { reasoning: { ...reasoning, learn } };
  const { facts, prose, rules } = reasoning;
  return facts.length + prose.length + rules.length > 0 ? { reasoning } : {};
}
