import type { CompiledBot } from '../../spec/bot.ts';
import type { Expression } from '../../spec/expression.ts';
import { isJsonObject, own, type Json, type JsonSchema } from '../../spec/json.ts';
import { areEqual } from '../../spec/operators.ts';
import { listed } from '../../spec/report.ts';
import { constantOf, spell } from '../data/values.ts';
import type { Rule } from '../rule.ts';

/** A test of a function agent's result against some of the values that it can have. */
interface Test {
  name: string;
  cases: Json[];
  tested: Json[];
}

export const unhandledCase: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    for (const { program } of bot.agents.values()) {
      const chained = new Set<object>();
      for (const first of program) {
        if (first.op !== 'branch' || chained.has(first)) continue;
        const chain: Test[] = [];
        for (
          let step: (typeof program)[number] | undefined = first;
          step?.op === 'branch';
          step = program[step.otherwise]
        ) {
          const test = testIn(step.condition, bot);
          if (!test || test.name !== (chain[0] ?? test).name) break;
          chained.add(step);
          chain.push(test);
          const stray = test.tested.find(
            (value) => value !== null && !test.cases.some((each) => areEqual(each, value)),
          );
          if (stray === undefined) continue;
          report.warning({
            code: 'constant-condition',
            message: `${test.name} is never ${spell(stray)}`,
            span: step.condition.span,
            remedy: `compare it with ${listed(test.cases.map(spell), 'or')}`,
          });
        }
        // A lone `if` picks out one case on purpose.
        const [head, second] = chain;
        if (
          !head ||
          !second ||
          [...chained].slice(-chain.length).some((step) => 'hasElse' in step && step.hasElse)
        )
          continue;
        const missing = head.cases.filter(
          (each) => !chain.some(({ tested }) => tested.some((value) => areEqual(each, value))),
        );
        if (missing.length === 0) continue;
        report.warning({
          code: 'unhandled-case',
          message: `no branch is taken when ${head.name} is ${listed(missing.map(spell), 'or')}`,
          span: first.span,
          remedy: 'add an "else if" for it, or an "else"',
        });
      }
    }
  },
};

function testIn(condition: Expression, bot: CompiledBot): Test | undefined {
  if (condition.kind !== 'binary') return undefined;
  const { operator, left, right } = condition;
  if (operator === 'or') {
    const [one, other] = [testIn(left, bot), testIn(right, bot)];
    return one && one.name === other?.name
      ? { ...one, tested: [...one.tested, ...other.tested] }
      : undefined;
  }
  const [subject, value] = [resultIn(left, bot), constantOf(right)];
  const cases = subject?.schema.type === 'boolean' ? [true, false] : subject?.schema.enum;
  if (!subject || !Array.isArray(cases) || value === undefined) return undefined;
  if (operator === 'in' && Array.isArray(value))
    return { name: subject.name, cases, tested: value };
  return operator === '==' ? { name: subject.name, cases, tested: [value] } : undefined;
}

function resultIn(
  value: Expression,
  bot: CompiledBot,
): { name: string; schema: JsonSchema } | undefined {
  if (value.kind === 'result') {
    const agent = bot.agents.get(value.of.replace(/^agent:/, ''));
    const returns = agent?.type === 'llm' ? agent.returns : undefined;
    return returns && { name: agent?.name ?? '', schema: { properties: { result: returns } } };
  }
  if (value.kind !== 'index') return undefined;
  const [outer, key] = [resultIn(value.object, bot), constantOf(value.key)];
  const properties = outer?.schema.properties;
  const schema =
    typeof key === 'string' && isJsonObject(properties) ? own(properties, key) : undefined;
  return outer && isJsonObject(schema)
    ? { name: `${outer.name}.${spell(key ?? null).replaceAll('"', '')}`, schema }
    : undefined;
}
