import { INPUT, splitsOf } from '../../compiler/scope.ts';
import { closest, type Suggestion } from '../../diagnostics/suggest.ts';
import { numberIn, type Json, type JsonSchema } from '../../json/json.ts';
import { coerce, validationError } from '../../json/validate.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { COMPARISONS, type Expression, type Operator } from '../../program/expression.ts';
import { applyOperator } from '../../program/operators.ts';
import { variableSlot, type Writes } from './writes.ts';

/** Past this many writers, an arg counts as holding anything. */
const MAX_WRITERS = 100;

/** The value of an expression that reads nothing. */
export function constantOf(expression: Expression): Json | undefined {
  if (expression.kind === 'literal') return expression.value;
  if (expression.kind === 'word') return expression.text;
  if (expression.kind === 'unary' && expression.operator === '-') {
    const number = numberIn(constantOf(expression.operand) ?? null);
    return number === undefined ? undefined : -number;
  }
  if (expression.kind === 'list') return constantsOf(expression.items);
  if (expression.kind !== 'object') return undefined;
  const values = constantsOf(expression.entries.map(([, value]) => value));
  return (
    values && Object.fromEntries(expression.entries.map(([key], at) => [key, values[at] ?? null]))
  );
}

export function constantsOf(expressions: (Expression | undefined)[]): Json[] | undefined {
  const values = expressions.map((each) => each && constantOf(each));
  return values.every((value) => value !== undefined) ? values : undefined;
}

/** Every value that an expression can have once its args and results are set, if that is known. */
export function valuesOf(expression: Expression, writes?: Writes): Json[] | undefined {
  if (expression.kind === 'index') {
    const isSuccess =
      expression.object.kind === 'result' && constantOf(expression.key) === 'success';
    return isSuccess ? [true, false] : undefined;
  }
  if (expression.kind !== 'arg') return constantsOf([expression]);
  if (!writes) return undefined;
  const slot = variableSlot(expression.variable);
  const writers = writes.of(slot);
  if (writes.isFillable(slot) || writers.length === 0 || writers.length > MAX_WRITERS) {
    return undefined;
  }
  const values = constantsOf(writers.map(({ value }) => value));
  const schema = writes.schemaOf(expression.variable);
  const preset = schema?.default === undefined ? [] : [schema.default];
  return values && [...new Set([...values.map((value) => coerce(value, schema)), ...preset])];
}

/** What the engine makes of a comparison, or undefined for any other operator. */
export function compare(operator: Operator, left: Json, right: Json): boolean | undefined {
  return COMPARISONS.includes(operator) ? applyOperator(operator, left, right) === true : undefined;
}

/** Whether the engine takes the value, after its lossless changes. */
export function mayFit(value: Json, schema: JsonSchema): boolean {
  return validationError(coerce(value, schema), schema) === undefined;
}

/** A value as a message shows it. */
export function formatValue(value: Json): string {
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  const json = JSON.stringify(value);
  return json.length > 60 ? `${json.slice(0, 59)}…` : json;
}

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
