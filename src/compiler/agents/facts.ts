import { quote } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import {
  isVariable,
  keyOf,
  relationsOf,
  splitAt,
  type FactRule,
  type Pattern,
  type Reasoning,
  type Triple,
} from '../../program/facts.ts';
import type { BotScope } from '../scope.ts';
import { field, itemsOf, stringsOf, textOf, type Node } from '../yaml/node.ts';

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

const MAX_CONDITIONS = 16;

/** The rules that are sound. `relations` are those of the agent's triples. */
function rulesIn(node: Node | undefined, relations: string[], scope: BotScope): FactRule[] {
  const { language, report } = scope;
  const written = itemsOf(node).flatMap((rule) => {
    const then = field(rule, 'then');
    const conditions = conditionsIn(field(rule, 'if'));
    return then && conditions.length > 0 ? [{ rule, conditions, then }] : [];
  });
  const evident = written
    .flatMap(({ conditions, then }) => [...conditions, then])
    .map((pattern) => tripleIn(pattern) ?? betweenVariables(pattern))
    .filter((triple) => triple !== undefined);
  const known = [...relations, ...relationsOf(evident, language)];

  return written.flatMap(({ rule, conditions: nodes, then }) => {
    if (nodes.length > MAX_CONDITIONS) {
      report.error({
        code: 'bad-rule',
        message: `a rule may have ${MAX_CONDITIONS} conditions, and this has ${nodes.length}`,
        span: rule.span,
        remedy: 'split it into rules that build on each other',
      });
      return [];
    }
    const conditions = nodes.flatMap((each) => patternIn(each, known, scope) ?? []);
    const conclusion = patternIn(then, known, scope);
    if (!conclusion || conditions.length < nodes.length) return [];
    return isSafe({ conditions, conclusion }, scope) ? [{ conditions, conclusion }] : [];
  });
}

/** A list of exactly three texts. */
function tripleIn(node: Node): Triple | undefined {
  if (node.kind !== 'list' || node.items.length !== 3) return undefined;
  const [subject, relation, object] = node.items.map((item) => textOf(item)?.text.trim());
  return subject && relation && object ? [subject, relation, object] : undefined;
}

/** `if: [?a, is in, ?b]` is one pattern, and not three. */
function conditionsIn(node: Node | undefined): Node[] {
  return node && stringsOf(node).some(isVariable) ? [node] : itemsOf(node);
}

function betweenVariables(node: Node): Triple | undefined {
  const [subject = '', ...relation] = textOf(node)?.text.trim().split(/\s+/) ?? [];
  const object = relation.pop() ?? '';
  const fits = isVariable(subject) && isVariable(object) && relation.length > 0;
  return fits ? [subject, relation.join(' '), object] : undefined;
}

function patternIn(
  node: Node,
  relations: string[],
  { language, report }: BotScope,
): Pattern | undefined {
  const { span } = node;
  const text = textOf(node)?.text;
  const triple =
    tripleIn(node) ?? betweenVariables(node) ?? splitAt(text ?? '', relations, language);
  if (!triple) {
    report.error({
      code: 'bad-rule',
      message:
        text === undefined
          ? 'a pattern has three parts: a subject, a relation and an object'
          : `it is not clear which words of ${quote(text)} are the relation`,
      span,
      remedy: 'write it as a list of three, such as [?x, is in, France]',
    });
    return undefined;
  }
  const mixed = triple.find((term, at) => /(^|\s)\?/.test(term) && (at === 1 || !isVariable(term)));
  if (mixed === undefined) return { triple, span };
  report.error({
    code: 'bad-rule',
    message: `a variable stands for a whole subject or object, so it can't be in ${quote(mixed)}`,
    span,
    remedy: 'write one relation to a pattern, and list several: if: [?a is in ?b, ?b is in ?c]',
  });
  return undefined;
}

function isSafe({ conditions, conclusion }: FactRule, { language, report }: BotScope): boolean {
  const key = (term: string): string => keyOf(term, language);
  const bound = conditions.flatMap(({ triple }) => triple.filter(isVariable).map(key));
  const free = conclusion.triple.find((term) => isVariable(term) && !bound.includes(key(term)));
  if (free === undefined) return true;
  const { span } = conclusion;
  const otherwise = `use ${free} under "if" too, or write a name in its place`;
  // Every one-letter name is one typo away from every other, so none is suggested.
  const near = free.length > 3 ? bound : [];
  report.error({
    code: 'unsafe-rule',
    message: `no condition gives ${quote(free)} a value, so the rule would hold of anything`,
    span,
    remedy: didYouMean({ text: free, span }, near, otherwise).remedy,
  });
  return false;
}
