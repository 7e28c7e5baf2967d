import { listed, type Report } from '../../diagnostics/report.ts';
import { isJsonObject, own, type Json, type JsonSchema } from '../../json/json.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { Expression } from '../../program/expression.ts';
import type { Instruction, InstructionOf } from '../../program/instruction.ts';
import { areEqual } from '../../program/operators.ts';
import { choicesOf } from '../analysis/types.ts';
import { constantOf, formatValue } from '../analysis/values.ts';
import type { Rule } from '../rule.ts';

/** A test of a function agent's result against some of the values that it can have. */
interface ResultTest {
  name: string;
  cases: Json[];
  tested: Json[];
}

type Arm = ResultTest & { branch: InstructionOf<'branch'> };

/** Branches on a function agent's result that miss one of its values, or test one that it lacks. */
export const unhandledCase: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    for (const { program } of bot.agents.values()) {
      const chained = new Set<Instruction>();
      for (const first of program) {
        const chain = chained.has(first) ? [] : chainFrom(first, program, bot);
        for (const arm of chain) {
          chained.add(arm.branch);
          reportImpossibleCase(arm, report);
        }
        reportMissing(chain, report);
      }
    }
  },
};

/** The branches, one after another, that test the same result. */
function chainFrom(first: Instruction, program: Instruction[], bot: CompiledBot): Arm[] {
  const chain: Arm[] = [];
  let branch: Instruction | undefined = first;
  while (branch?.op === 'branch') {
    const test = testIn(branch.condition, bot);
    if (!test || test.name !== (chain[0] ?? test).name) break;
    chain.push({ ...test, branch });
    branch = program[branch.otherwise];
  }
  return chain;
}

function reportImpossibleCase({ name, cases, tested, branch }: Arm, report: Report): void {
  const stray = tested.find((value) => value !== null && !isAmong(value, cases));
  if (stray === undefined) return;
  report.warning({
    code: 'constant-condition',
    message: `${name} is never ${formatValue(stray)}`,
    span: branch.condition.span,
    remedy: `compare it with ${listed(cases.map(formatValue), 'or')}`,
  });
}

function reportMissing(chain: Arm[], report: Report): void {
  const [head, second] = chain;
  // A lone `if` picks out one case on purpose.
  if (!head || !second || chain.some(({ branch }) => branch.hasElse)) return;
  const handled = chain.flatMap(({ tested }) => tested);
  const missing = head.cases.filter((each) => !isAmong(each, handled));
  if (missing.length === 0) return;
  report.warning({
    code: 'unhandled-case',
    message: `no branch is taken when ${head.name} is ${listed(missing.map(formatValue), 'or')}`,
    span: head.branch.span,
    remedy: 'add an "else if" for it, or an "else"',
  });
}

function isAmong(value: Json, values: Json[]): boolean {
  return values.some((each) => areEqual(each, value));
}

function testIn(condition: Expression, bot: CompiledBot): ResultTest | undefined {
  if (condition.kind !== 'binary') return undefined;
  const { operator, left, right } = condition;
  if (operator === 'or') {
    const [one, other] = [testIn(left, bot), testIn(right, bot)];
    return one && one.name === other?.name
      ? { ...one, tested: [...one.tested, ...other.tested] }
      : undefined;
  }
  const [subject, value] = [resultIn(left, bot), constantOf(right)];
  const cases = subject && choicesOf(subject.schema);
  if (!subject || !cases || value === undefined) return undefined;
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
    ? { name: `${outer.name}.${formatValue(key ?? null).replaceAll('"', '')}`, schema }
    : undefined;
}
