import type { Expression, Operator } from '../../spec/expression.ts';
import { isJsonObject, own, parseJson, type Json } from '../../spec/json.ts';
import { variableSlot, type Writes } from './writes.ts';

const NUMERAL = /^\s*[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?\s*$/i;

/** Past this many writers, an arg counts as holding anything. */
const MOST_VALUES = 100;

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

/** All that an expression can be once its args and results have values, where that is known. */
export function valuesOf(expression: Expression, writes: Writes): Json[] | undefined {
  if (expression.kind === 'index') {
    const isSuccess =
      expression.object.kind === 'result' && constantOf(expression.key) === 'success';
    return isSuccess ? [true, false] : undefined;
  }
  if (expression.kind !== 'arg') return constantsOf([expression]);
  const slot = variableSlot(expression.variable);
  const writers = writes.of(slot);
  if (writes.isFillable(slot) || writers.length === 0 || writers.length > MOST_VALUES) {
    return undefined;
  }
  const values = constantsOf(writers.map(({ value }) => value));
  return values && [...new Set(values)];
}

export function numberIn(value: Json): number | undefined {
  if (typeof value === 'string') return NUMERAL.test(value) ? Number(value) : undefined;
  return typeof value === 'number' ? value : undefined;
}

function booleanIn(value: Json): boolean | undefined {
  if (typeof value === 'boolean') return value;
  const word = typeof value === 'string' ? value.trim().toLowerCase() : '';
  return word === 'true' || word === 'false' ? word === 'true' : undefined;
}

/** What the engine makes of a comparison, or undefined for one that is not judged here. */
export function compare(operator: Operator, left: Json, right: Json): boolean | undefined {
  if (operator === 'in' && Array.isArray(right)) {
    const outcomes = right.map((item) => compare('==', left, item));
    return outcomes.includes(undefined) ? undefined : outcomes.includes(true);
  }
  if ([left, right].some((side) => typeof side === 'object' && side !== null)) return undefined;
  if (operator === '==') return areEqual(left, right);
  if (operator === '!=') return !areEqual(left, right);
  if (operator === '<') return order(left, right) < 0;
  if (operator === '<=') return order(left, right) <= 0;
  if (operator === '>') return order(left, right) > 0;
  return operator === '>=' ? order(left, right) >= 0 : undefined;
}

function areEqual(left: Json, right: Json): boolean {
  const types = [typeof left, typeof right];
  if (types.includes('number')) return numberIn(left) === numberIn(right);
  return types.includes('boolean') ? booleanIn(left) === booleanIn(right) : left === right;
}

function order(left: Json, right: Json): number {
  const [a, b] = [numberIn(left), numberIn(right)];
  if (a !== undefined && b !== undefined) return a - b;
  if (typeof left !== 'string' || typeof right !== 'string') return NaN;
  return left === right ? 0 : left < right ? -1 : 1;
}

/** False only where the engine, after its lossless changes, is sure to refuse the value. */
export function mayFit(value: Json, schema: Json | undefined): boolean {
  if (!isJsonObject(schema)) return true;
  const { anyOf, type, items, properties, enum: choices } = schema;
  if (Array.isArray(anyOf)) return anyOf.some((option) => mayFit(value, option));
  if (Array.isArray(choices)) {
    return choices.some((choice) => compare('==', value, choice) !== false);
  }
  if (type !== undefined && ![type].flat().some((each) => mayBecome(value, each))) return false;
  if (Array.isArray(value)) return value.every((item) => mayFit(item, items));
  if (!isJsonObject(value) || !isJsonObject(properties)) return true;
  return Object.entries(value).every(([key, part]) => mayFit(part, own(properties, key)));
}

function mayBecome(value: Json, type: Json): boolean {
  const parsed = typeof value === 'string' ? parseJson(value) : value;
  if (type === 'string') return typeof value !== 'object';
  if (type === 'number') return numberIn(value) !== undefined;
  if (type === 'integer') return Number.isInteger(numberIn(value));
  if (type === 'boolean') return booleanIn(value) !== undefined;
  if (type === 'array') return Array.isArray(parsed);
  return type === 'object' ? isJsonObject(parsed) : value === null;
}

/** A value as a message shows it. */
export function spell(value: Json): string {
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  const json = JSON.stringify(value);
  return json.length > 60 ? `${json.slice(0, 59)}…` : json;
}
