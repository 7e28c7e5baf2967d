import { secondsIn } from '../../json/duration.ts';
import { numberIn, type Json, type JsonSchema } from '../../json/json.ts';
import { validationError } from '../../json/validate.ts';
import { childrenOf, type Expression, type Operator } from '../../program/expression.ts';
import { applyOperator, isTruthy } from '../../program/operators.ts';
import { choicesOf } from '../analysis/types.ts';
import { constantOf } from '../analysis/values.ts';
import { calleeOf } from './inflow.ts';

/* Conditions as plain data, which can be stored, and tried on values without a conversation. */

export const COMPARATORS = ['==', '!=', '<', '<=', '>', '>='] as const;
type Comparator = (typeof COMPARATORS)[number];

/** A subject is an expression as text, such as `session.tier`. Without an operator, it must be true. */
export type Test = { subject: string; operator?: Comparator; value?: Json };
export type Condition = { all: Condition[] } | { any: Condition[] } | { not: Condition } | Test;

/** The value of each subject that is known. */
export type Lookup = (subject: string) => Json | undefined;

const MIRRORED: Partial<Record<Operator, Comparator>> = {
  '==': '==',
  '!=': '!=',
  '<': '>',
  '<=': '>=',
  '>': '<',
  '>=': '<=',
};
/** Stands for every text that no condition names. */
const OTHER_TEXT = '\u{10ffff}';
const MAX_TRIALS = 100_000;

export function sessionSubject(name: string): string {
  return `session.${name}`;
}

export function all(parts: Condition[]): Condition {
  return joined('all', parts);
}

export function any(parts: Condition[]): Condition {
  return parts.some(isAlways) ? all([]) : joined('any', parts);
}

export function isAlways(condition: Condition): boolean {
  return 'all' in condition && condition.all.length === 0;
}

function joined(kind: 'all' | 'any', parts: Condition[]): Condition {
  const flat = parts.flatMap((part) => {
    if ('all' in part && kind === 'all') return part.all;
    return 'any' in part && kind === 'any' ? part.any : part;
  });
  const distinct = [...new Map(flat.map((part) => [JSON.stringify(part), part])).values()];
  const [only] = distinct;
  if (only && distinct.length === 1) return only;
  return kind === 'all' ? { all: distinct } : { any: distinct };
}

export function not(condition: Condition): Condition {
  if ('not' in condition) return condition.not;
  if (!('subject' in condition)) return { not: condition };
  if (condition.operator === '==') return { ...condition, operator: '!=' };
  return condition.operator === '!=' ? { ...condition, operator: '==' } : { not: condition };
}

export function conditionOf(expression: Expression): Condition {
  const constant = constantOf(expression);
  if (constant !== undefined) return isTruthy(constant) ? all([]) : any([]);
  if (expression.kind === 'unary' && expression.operator === 'not') {
    return not(conditionOf(expression.operand));
  }
  if (expression.kind !== 'binary') return { subject: subjectOf(expression) };
  const { operator, left, right } = expression;
  if (operator === 'and') return all([left, right].map(conditionOf));
  if (operator === 'or') return any([left, right].map(conditionOf));
  const [a, b, mirrored] = [constantOf(left), constantOf(right), MIRRORED[operator]];
  if (operator === 'in' && Array.isArray(b)) {
    return any(b.map((value) => ({ subject: subjectOf(left), operator: '==', value })));
  }
  if (!mirrored) return { subject: subjectOf(expression) };
  if (b !== undefined) return { subject: subjectOf(left), operator: MIRRORED[mirrored], value: b };
  if (a !== undefined) return { subject: subjectOf(right), operator: mirrored, value: a };
  // One spelling for `a > b` and `b < a`.
  const [one, other] = [operandOf(left), operandOf(right)];
  if (operator.startsWith('<')) return { subject: `${one} ${operator} ${other}` };
  if (operator.startsWith('>')) return { subject: `${other} ${mirrored} ${one}` };
  const equality = { subject: [one, other].sort().join(' == ') };
  return operator === '==' ? equality : not(equality);
}

/** An expression in one spelling, whatever its spaces, quotes and brackets. */
export function subjectOf(expression: Expression): string {
  const constant = constantOf(expression);
  if (constant !== undefined) return valueAsText(constant);
  const inner = (): string => childrenOf(expression).map(subjectOf).join(', ');
  switch (expression.kind) {
    case 'arg':
      return expression.variable;
    case 'session':
      return sessionSubject(expression.name);
    case 'result':
      return calleeOf(expression.of);
    case 'input':
      return '_user_input';
    case 'index': {
      const [object, key] = [operandOf(expression.object), constantOf(expression.key)];
      return typeof key === 'string'
        ? `${object}.${key}`
        : `${object}[${subjectOf(expression.key)}]`;
    }
    case 'binary':
      return `${operandOf(expression.left)} ${expression.operator} ${operandOf(expression.right)}`;
    case 'unary':
      return `${expression.operator}(${inner()})`;
    case 'match':
      return `re.match(${String(expression.pattern)}, ${inner()})`;
    case 'claims':
      return `claims(${valueAsText(expression.claim.examples)})`;
    case 'clicks':
      return `clicks(${valueAsText(expression.titles)})`;
    case 'format':
      return `${expression.name}(${inner()})`;
    case 'handlebars':
      return JSON.stringify(expression.source);
    case 'object':
      return `{${expression.entries.map(([key, each]) => `${key}: ${subjectOf(each)}`).join(', ')}}`;
    default:
      return `${expression.kind}(${inner()})`;
  }
}

function operandOf(expression: Expression): string {
  return expression.kind === 'binary' ? `(${subjectOf(expression)})` : subjectOf(expression);
}

function valueAsText(value: Json): string {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === null ? 'None' : JSON.stringify(value);
}

export function conditionAsText(condition: Condition): string {
  const part = (each: Condition): string =>
    'all' in each || 'any' in each ? `(${conditionAsText(each)})` : conditionAsText(each);
  if ('all' in condition) return condition.all.map(part).join(' and ') || 'True';
  if ('any' in condition) return condition.any.map(part).join(' or ') || 'False';
  if ('not' in condition) {
    const text = conditionAsText(condition.not);
    return text.includes(' ') ? `not (${text})` : `not ${text}`;
  }
  const { subject, operator, value = null } = condition;
  return operator ? `${subject} ${operator} ${valueAsText(value)}` : subject;
}

export function testsIn(condition: Condition): Test[] {
  if ('subject' in condition) return [condition];
  if ('not' in condition) return testsIn(condition.not);
  return ('all' in condition ? condition.all : condition.any).flatMap(testsIn);
}

/** Undefined where it depends on a subject that is not known. */
export function outcomeOf(condition: Condition, valueOf: Lookup): boolean | undefined {
  if ('subject' in condition) {
    const { subject, operator, value = null } = condition;
    const held = valueOf(subject);
    if (held === undefined) return undefined;
    return isTruthy(operator ? applyOperator(operator, held, value) : held);
  }
  if ('not' in condition) {
    const outcome = outcomeOf(condition.not, valueOf);
    return outcome === undefined ? undefined : !outcome;
  }
  const decisive = 'any' in condition;
  const parts = 'any' in condition ? condition.any : condition.all;
  const outcomes = parts.map((part) => outcomeOf(part, valueOf));
  if (outcomes.includes(decisive)) return decisive;
  return outcomes.includes(undefined) ? undefined : !decisive;
}

/** What is left of a condition once one subject has this value. */
export function assuming(condition: Condition, subject: string, value: Json): Condition {
  const rest = (part: Condition): Condition => assuming(part, subject, value);
  if ('all' in condition) return all(condition.all.map(rest));
  if ('any' in condition) return any(condition.any.map(rest));
  if ('not' in condition) return not(rest(condition.not));
  if (condition.subject !== subject) return condition;
  return outcomeOf(condition, () => value) ? all([]) : any([]);
}

/** Values of a type that show every outcome that these tests of one subject can have. */
export function probesFor(tests: Test[], schema: JsonSchema = {}): Json[] {
  // Clearing a value brings its default back.
  const none = schema.default === undefined ? [null] : [];
  const choices = choicesOf(schema);
  if (choices) return [...none, ...choices];
  const named = tests.flatMap(({ value = null }) => (value === null ? [] : [value]));
  const between = (marks: number[]): number[] =>
    [...new Set([0, ...marks])]
      .sort((a, b) => a - b)
      .flatMap((mark, at, sorted) => [
        mark - 1,
        mark,
        mark + 1,
        (mark + (sorted[at + 1] ?? 0)) / 2,
      ]);
  const durations = named.flatMap((value) => secondsIn(value) ?? []);
  const values: Json[] = [
    ...named,
    ...[OTHER_TEXT, true, false, [OTHER_TEXT], []],
    ...named.flatMap((value) => (typeof value === 'string' ? [`${value} `, '\0'] : [])),
    ...(schema.type === 'string' ? [] : between(named.flatMap((each) => numberIn(each) ?? []))),
    ...(durations.length > 0 ? between(durations).map((seconds) => `PT${seconds}S`) : []),
  ];
  const type: JsonSchema = schema.type === undefined ? {} : { type: schema.type };
  // One value for each way in which the tests can come out.
  const byOutcomes = new Map<string, Json>();
  for (const value of values.filter((each) => validationError(each, type) === undefined)) {
    const key = tests.map((test) => outcomeOf(test, () => value)).join();
    if (!byOutcomes.has(key)) byOutcomes.set(key, value);
  }
  return [...none, ...byOutcomes.values()];
}

/** Whether `then` holds whenever `given` does. False if that takes too long to show. */
export function implies(
  given: Condition,
  then: Condition,
  types: ReadonlyMap<string, JsonSchema>,
): boolean {
  if (JSON.stringify(given) === JSON.stringify(then)) return true;
  const counter = all([not(then), given]);
  const tests = testsIn(counter);
  const subjects = [...new Set(tests.map(({ subject }) => subject))].map((subject) => {
    const own = tests.filter((test) => test.subject === subject);
    return { subject, probes: probesFor(own, types.get(subject)) };
  });
  const values = new Map<string, Json>();
  let trials = 0;
  const mayHold = (at: number): boolean => {
    const outcome = outcomeOf(counter, (subject) => values.get(subject));
    const next = subjects[at];
    trials += 1;
    if (outcome !== undefined || !next || trials > MAX_TRIALS) return outcome !== false;
    const isFound = next.probes.some((probe) => {
      values.set(next.subject, probe);
      return mayHold(at + 1);
    });
    values.delete(next.subject);
    return isFound;
  };
  return !mayHold(0);
}
