import { listed, type Problem, type Report } from '../../diagnostics/report.ts';
import { secondsIn } from '../../json/duration.ts';
import { numberIn, type Json } from '../../json/json.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { COMPARISONS, flatten, type Expression, type Operator } from '../../program/expression.ts';
import type { Instruction } from '../../program/instruction.ts';
import { boundaryValuesOf, describeType, typeOf } from '../analysis/types.ts';
import { compare, constantOf, formatValue, nameMeantBy, valuesOf } from '../analysis/values.ts';
import { writesIn, type Writes } from '../analysis/writes.ts';
import type { Rule } from '../rule.ts';
import { subjectOf } from '../trust/conditions.ts';

type Binary = Extract<Expression, { kind: 'binary' }>;
type Explanation = Pick<Problem, 'message' | 'remedy'>;

const ORDERINGS: Operator[] = ['<', '<=', '>', '>='];

/** A condition whose outcome is settled before any conversation begins. */
export const comparisons: Rule = {
  needsWholeBot: true,
  check: (bot, report, texts) => {
    checkConditions(bot, report, writesIn(bot, texts));
  },
  checkPart: checkConditions,
};

function checkConditions(bot: CompiledBot, report: Report, writes?: Writes): void {
  const check = (condition: Expression | undefined, agent?: Agent): void => {
    const isMisspelt = ({ left, right }: Binary): boolean =>
      [left, right].every((side) => constantOf(side) !== undefined) &&
      [left, right].some((side) => agent && nameMeantBy(side, agent, bot));
    const parts = (condition ? flatten(condition) : []).filter((part) => part.kind === 'binary');
    const inner = new Set(parts.filter(isAnd).flatMap(({ left, right }) => [left, right]));
    for (const part of parts) {
      const finding = isAnd(part)
        ? !inner.has(part) && contradictionIn(part)
        : COMPARISONS.includes(part.operator) &&
          !isMisspelt(part) &&
          (settledByValues(part, writes) ??
            withNoDuration(part, bot) ??
            unordered(part) ??
            settledByType(part, bot) ??
            settledByDefault(part, bot) ??
            reflexive(part));
      if (finding) report.warning({ code: 'constant-condition', span: part.span, ...finding });
    }
  };
  for (const { requires } of bot.policies.values()) check(requires);
  for (const agent of bot.agents.values()) {
    check(agent.guard?.requires);
    for (const step of agent.program) check(effectsOf(step).condition, agent);
    reportRepeats(agent.program, report);
  }
}

function isAnd({ operator }: Binary): boolean {
  return operator === 'and';
}

function settledByValues(
  { operator, left, right }: Binary,
  writes?: Writes,
): Explanation | undefined {
  const [lefts, rights] = [valuesOf(left, writes), valuesOf(right, writes)];
  if (!lefts || !rights) return undefined;
  const open = [left, right].filter((side) => constantOf(side) === undefined);
  const orNone = (side: Expression, values: Json[]): Json[] =>
    open.includes(side) ? [...values, null] : values;
  const outcomes = new Set(
    orNone(left, lefts).flatMap((a) => orNone(right, rights).map((b) => compare(operator, a, b))),
  );
  if (outcomes.size > 1 || outcomes.has(undefined)) return undefined;
  const verdict = `this ${outcomes.has(true) ? 'always holds' : 'can never hold'}`;

  const [subject] = open;
  if (!subject) {
    const word = [left, right].find((side) => side.kind === 'word');
    return {
      message: `${verdict}: both sides are fixed values`,
      remedy: word
        ? `${formatValue(word.text)} names no arg here, so it is text; add it to "args", or write "AGENT.${word.text}"`
        : 'compare an arg or a result, with its name out of quotes',
    };
  }
  const values = listed((subject === left ? lefts : rights).map(formatValue), 'or');
  return subject.kind === 'arg'
    ? {
        message: `${verdict}: ${formatValue(subject.variable)} is only ever set to ${values}`,
        remedy:
          "compare it with one of those, or set it to this value; a user's words can't fill it",
      }
    : {
        message: `${verdict}: ".success" is True or False`,
        remedy: 'test ".success" by itself, or compare ".message" with the text',
      };
}

/** A duration is ISO 8601 text, so `length <= 8` and `length <= "8 hours"` ignore its length. */
function withNoDuration(
  { operator, left, right }: Binary,
  bot: CompiledBot,
): Explanation | undefined {
  const [subject, other] = constantOf(left) === undefined ? [left, right] : [right, left];
  const constant = constantOf(other) ?? null;
  if (operator === 'in' || typeOf(subject, bot)?.format !== 'duration') return undefined;
  if (constant === null || secondsIn(constant) !== undefined) return undefined;
  return {
    message: `this does not depend on the length of time: ${formatValue(constant)} is not a duration`,
    remedy: 'write it in ISO 8601, as in "PT90M", "PT8H" or "P3D"',
  };
}

function unordered({ operator, left, right }: Binary): Explanation | undefined {
  if (!ORDERINGS.includes(operator)) return undefined;
  for (const value of [constantOf(left), constantOf(right)]) {
    if (value === null || typeof value === 'boolean') {
      return {
        message: `this can never hold: nothing is more or less than ${formatValue(value)}`,
        remedy: `write "== ${formatValue(value)}" or "!= ${formatValue(value)}", or compare with a number`,
      };
    }
    // Dates, times and initials are rightly ordered as text.
    if (typeof value === 'string' && /^\D{2,}$/.test(value)) {
      return {
        message: `this can never hold for a number: ${formatValue(value)} is text`,
        remedy: 'compare with a number, or with an arg that this agent declares',
      };
    }
  }
  return undefined;
}

/** One side is a constant, and the other's type settles the outcome. */
function settledByType(
  { operator, left, right }: Binary,
  bot: CompiledBot,
): Explanation | undefined {
  const [subject, other] = constantOf(left) === undefined ? [left, right] : [right, left];
  const [type, constant] = [typeOf(subject, bot), constantOf(other)];
  if (!type || constant === undefined) return undefined;
  const probes = boundaryValuesOf(type, constant) ?? [];
  const outcomes = new Set(
    [...probes, null].map((probe) =>
      subject === left ? compare(operator, probe, constant) : compare(operator, constant, probe),
    ),
  );
  if (probes.length === 0 || outcomes.size > 1) return undefined;
  const name = subject.kind === 'unary' ? 'a length' : formatValue(subjectOf(subject));
  return {
    message: `this ${outcomes.has(true) ? 'always holds' : 'can never hold'}: ${name} is ${describeType(type)}`,
    remedy: 'compare it with a value that it can have',
  };
}

/** As a guard, `session.verified != None` lets everyone through if its default is `False`. */
function settledByDefault(
  { operator, left, right }: Binary,
  bot: CompiledBot,
): Explanation | undefined {
  const [subject, other] = left.kind === 'session' ? [left, right] : [right, left];
  if (subject.kind !== 'session' || constantOf(other) !== null) return undefined;
  const preset = typeOf(subject, bot)?.default ?? null;
  if (preset === null || (operator !== '==' && operator !== '!=')) return undefined;
  return {
    message: `this ${operator === '!=' ? 'always holds' : 'can never hold'}: ${formatValue(subjectOf(subject))} is ${formatValue(preset)} until it is set`,
    remedy: 'compare it with a value that it can have, or remove its "default"',
  };
}

function reflexive({ operator, left, right }: Binary): Explanation | undefined {
  if (!['==', '!=', '<', '>'].includes(operator) || shapeOf(left) !== shapeOf(right))
    return undefined;
  return {
    message: `this ${operator === '==' ? 'always holds' : 'can never hold'}: both sides are the same`,
    remedy: 'change one side; for text, put the word in quotes',
  };
}

/** A comparison of something with a constant. */
interface Bound {
  subject: string;
  constant: Json;
  admits: (value: Json) => boolean;
}

function contradictionIn(conjunction: Binary): Explanation | undefined {
  const bounds = boundsIn(conjunction);
  const clashes = bounds.some((one, at) =>
    bounds.slice(at + 1).some((other) => one.subject === other.subject && !canMeet(one, other)),
  );
  if (!clashes) return undefined;
  return {
    message: 'this can never hold: no value passes both of its tests',
    remedy: 'write "or" if either is enough, or mend the values',
  };
}

function boundsIn(test: Expression): Bound[] {
  if (test.kind !== 'binary') return [];
  const { operator, left, right } = test;
  if (isAnd(test)) return [...boundsIn(left), ...boundsIn(right)];
  const [a, b] = [constantOf(left), constantOf(right)];
  const constant = a === undefined ? b : a;
  if (constant === undefined || (a !== undefined && b !== undefined)) return [];
  const isJudged = ORDERINGS.includes(operator)
    ? numberIn(constant) !== undefined
    : operator === '==' || operator === '!=';
  const admits = (value: Json): boolean =>
    compare(operator, a === undefined ? value : a, b === undefined ? value : b) !== false;
  return isJudged ? [{ subject: shapeOf(a === undefined ? left : right), constant, admits }] : [];
}

/** If any value passes both, one at, between or just beyond their constants does. */
function canMeet(one: Bound, other: Bound): boolean {
  const [a, b] = [numberIn(one.constant) ?? 0, numberIn(other.constant) ?? 0];
  const numbers = [a, b, (a + b) / 2, Math.min(a, b) - 1, Math.max(a, b) + 1];
  const values = [one.constant, other.constant, ...numbers];
  return values.some((value) => one.admits(value) && other.admits(value));
}

function reportRepeats(program: Instruction[], report: Report): void {
  const chains = new Map<number, Map<string, number>>();
  for (const [index, step] of program.entries()) {
    if (step.op !== 'branch') continue;
    const lines = chains.get(index) ?? new Map<string, number>();
    const shape = shapeOf(step.condition);
    const earlier = lines.get(shape);
    if (earlier !== undefined) {
      report.warning({
        code: 'repeated-condition',
        message: `this branch is never taken: the one on line ${earlier} has the same condition`,
        span: step.condition.span,
        remedy: 'change the condition, or join the two branches',
      });
    } else if (step.tries === undefined) {
      lines.set(shape, step.span.line);
    }
    const exit = program[step.otherwise - 1];
    const hasNextArm = exit?.op === 'jump' && exit.implied && exit.span === step.span;
    if (hasNextArm && exit.to !== step.otherwise) chains.set(step.otherwise, lines);
  }
}

/** Equal for expressions that differ only in where they stand. */
function shapeOf(expression: Expression): string {
  return JSON.stringify(expression, (key, value: unknown) => {
    if (key === 'span') return undefined;
    return value instanceof RegExp ? String(value) : value;
  });
}
