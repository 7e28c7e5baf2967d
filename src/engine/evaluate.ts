import { messageOfError } from '../diagnostics/thrown.ts';
import { isJsonObject, numberIn, own, type Json } from '../json/json.ts';
import { show } from '../json/show.ts';
import type { Expression } from '../program/expression.ts';
import { applyOperator, isTruthy } from '../program/operators.ts';
import { readArg } from './args.ts';
import { TurnError } from './errors.ts';
import { readResult, type State } from './state.ts';

/** An expression's value. What makes no sense, such as a key of a number, is `None`. */
export function evaluate(state: State, expression: Expression): Json {
  const valueOf = (inner: Expression): Json => evaluate(state, inner);
  switch (expression.kind) {
    case 'literal':
      return expression.value;
    case 'word':
      return expression.text;
    case 'arg':
      return readArg(state, expression.variable);
    case 'result':
      return readResult(state, expression.of) ?? null;
    case 'input':
      return state.message?.text ?? null;
    case 'index':
      return itemOf(valueOf(expression.object), valueOf(expression.key));
    case 'unary':
      return applyUnary(expression.operator, valueOf(expression.operand));
    case 'binary':
      return applyOperator(
        expression.operator,
        valueOf(expression.left),
        valueOf(expression.right),
      );
    case 'match': {
      const subject = valueOf(expression.subject);
      return subject !== null && expression.pattern.test(show(subject));
    }
    case 'claims':
      return state.message?.claims[expression.claim.id] ?? false;
    case 'clicks': {
      const click = state.message?.click;
      return (
        click !== undefined &&
        expression.titles.some((title) => title.toLowerCase() === click.toLowerCase())
      );
    }
    case 'list':
      return expression.items.map(valueOf);
    case 'object':
      return Object.fromEntries(expression.entries.map(([key, value]) => [key, valueOf(value)]));
    case 'text':
      return expression.parts.map((part) => show(valueOf(part))).join('');
    case 'handlebars': {
      const values = expression.bindings.map(([name, value]) => [name, valueOf(value)] as const);
      try {
        return expression.render(Object.fromEntries(values));
      } catch (error) {
        const { file, line, column } = expression.span;
        const cause = messageOfError(error);
        throw new TurnError(`${file}:${line}:${column}: this template failed: ${cause}`);
      }
    }
  }
}

export function evaluateText(state: State, expression: Expression): string {
  return show(evaluate(state, expression));
}

export function holds(state: State, condition: Expression): boolean {
  return isTruthy(evaluate(state, condition));
}

function itemOf(container: Json, key: Json): Json {
  if (isJsonObject(container)) return own(container, show(key)) ?? null;
  const position = numberIn(key);
  if (position === undefined) return null;
  if (typeof container === 'string') return Array.from(container).at(position) ?? null;
  return Array.isArray(container) ? (container.at(position) ?? null) : null;
}

function applyUnary(operator: 'not' | '-' | 'len', value: Json): Json {
  switch (operator) {
    case 'not':
      return !isTruthy(value);
    case '-':
      return applyOperator('-', 0, value);
    case 'len':
      if (Array.isArray(value)) return value.length;
      return isJsonObject(value) ? Object.keys(value).length : Array.from(show(value)).length;
  }
}
