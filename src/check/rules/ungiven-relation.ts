import { quote, type Report } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Language } from '../../language/language.ts';
import { languageOf } from '../../language/packs.ts';
import { keyOf, type Pattern, type Reasoning } from '../../program/facts.ts';
import type { Rule } from '../rule.ts';

/** A condition whose relation no fact has, and no rule can be the first to conclude. */
export const ungivenRelation: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    for (const agent of bot.agents.values()) {
      if (agent.type === 'kb' && agent.reasoning)
        checkRelations(agent.reasoning, languageOf(bot.locale), report);
    }
  },
};

function checkRelations(
  { facts, prose, rules, learn }: Reasoning,
  language: Language,
  report: Report,
): void {
  // Prose and users may give any relation.
  if (prose.length > 0 || learn) return;
  const relationOf = ({ triple }: Pattern): string => keyOf(triple[1], language);
  const given = new Set(facts.map(([, relation]) => keyOf(relation, language)));
  for (const { conditions, conclusion } of rules) {
    const relation = relationOf(conclusion);
    if (!conditions.map(relationOf).includes(relation)) given.add(relation);
  }
  for (const condition of rules.flatMap(({ conditions }) => conditions)) {
    if (given.has(relationOf(condition))) continue;
    const [text, span] = [condition.triple[1], condition.span];
    report.warning({
      code: 'ungiven-relation',
      message: `no fact or other rule gives ${quote(text)}, so this rule never applies`,
      span,
      remedy: didYouMean({ text, span }, given, 'add a fact with this relation').remedy,
    });
  }
}
