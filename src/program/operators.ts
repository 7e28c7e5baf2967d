import { secondsIn } from '../json/duration.ts';
import { booleanIn, isJsonObject, numberIn, own, type Json } from '../json/json.ts';
import { show } from '../json/show.ts';
import type { Operator } from './expression.ts';

/** As in Python: what is empty is false. */
export function isTruthy(value: Json): boolean {
  return typeof value === 'object' && value !== null
    ? Object.keys(value).length > 0
    : Boolean(value);
}

export function areEqual(left: Json, right: Json): boolean {
  if (typeof left === 'number' || typeof right === 'number') {
    return numberIn(left) === numberIn(right);
  }
  if (typeof left === 'boolean' || typeof right === 'boolean') {
    return booleanIn(left) === booleanIn(right);
  }
  if (Array.isArray(left) && Array.isArray(right)) {
    return (
      left.length === right.length && left.every((item, at) => areEqual(item, right[at] ?? null))
    );
  }
  if (isJsonObject(left) && isJsonObject(right)) {
    const keys = Object.keys({ ...left, ...right });
    return keys.every((key) => areEqual(own(left, key) ?? null, own(right, key) ?? null));
  }
  return left === right || gapBetween(left, right, secondsIn) === 0;
}

export function applyOperator(operator: Operator, left: Json, right: Json): Json {
  switch (operator) {
    case 'and':
      return isTruthy(left) ? right : left;
    case 'or':
      return isTruthy(left) ? left : right;
    case '==':
      return areEqual(left, right);
    case '!=':
      return !areEqual(left, right);
    case '<':
      return order(left, right) < 0;
    case '<=':
      return order(left, right) <= 0;
    case '>':
      return order(left, right) > 0;
    case '>=':
      return order(left, right) >= 0;
    case 'in':
      return contains(right, left);
    case '+':
      return add(left, right);
    case '-':
      return calculate(left, right, (a, b) => a - b);
    case '*':
      return calculate(left, right, (a, b) => a * b);
    case '/':
      return calculate(left, right, (a, b) => a / b);
    case '%':
      return calculate(left, right, (a, b) => a - b * Math.floor(a / b));
    case 'pop':
      return pop(left, right);
  }
}

/** NaN for values that have no order, so that every comparison of them is false. */
function order(left: Json, right: Json): number {
  const gap = gapBetween(left, right, numberIn) ?? gapBetween(left, right, secondsIn);
  if (gap !== undefined) return gap;
  if (typeof left !== 'string' || typeof right !== 'string') return NaN;
  return left === right ? 0 : left < right ? -1 : 1;
}

/** Undefined unless both values have this measure. */
function gapBetween(
  left: Json,
  right: Json,
  measure: (value: Json) => number | undefined,
): number | undefined {
  const [a, b] = [measure(left), measure(right)];
  return a === undefined || b === undefined ? undefined : a - b;
}

function contains(container: Json, item: Json): boolean {
  if (Array.isArray(container)) return container.some((held) => areEqual(held, item));
  if (item === null) return false;
  if (isJsonObject(container)) return Object.hasOwn(container, show(item));
  return typeof container === 'string' && container.includes(show(item));
}

function add(left: Json, right: Json): Json {
  if (Array.isArray(right) && (Array.isArray(left) || left === null)) {
    return [...(left ?? []), ...right];
  }
  const sum = calculate(left, right, (a, b) => a + b);
  if (sum !== null || left === null || right === null) return sum;
  return typeof left === 'string' || typeof right === 'string' ? show(left) + show(right) : null;
}

function pop(list: Json, kept: Json): Json {
  if (!Array.isArray(list)) return list;
  const isAllKept = Array.isArray(kept) && areEqual(list, kept.slice(0, list.length));
  return isAllKept ? list : list.slice(0, -1);
}

function calculate(left: Json, right: Json, operation: (a: number, b: number) => number): Json {
  const result = operation(numberIn(left) ?? NaN, numberIn(right) ?? NaN);
  if (!Number.isFinite(result)) return null;
  // Rounding makes 0.1 + 0.2 equal 0.3. Adding 0 turns -0, which JSON lacks, into 0.
  return (Number.isInteger(result) ? result : Number(result.toPrecision(15))) + 0;
}
