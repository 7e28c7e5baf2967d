import { quote } from '../../diagnostics/report.ts';
import type { Json } from '../../json/json.ts';
import { coerce } from '../../json/validate.ts';
import type { Variable } from '../../program/bot.ts';
import type { Expression, Operator } from '../../program/expression.ts';
import { compileValue } from '../expressions/value.ts';
import type { Scope } from '../scope.ts';
import { entriesOf, textOf, type Scalar } from '../yaml/node.ts';
import { emit, option, type Builder, type StepKind } from './builder.ts';
import { variableNamed } from './set.ts';

/** `push: {list: item}` sets the list to itself and the item. */
export const pushStep: StepKind = {
  key: 'push',
  options: [],
  compile(step, builder) {
    for (const { key, value } of entriesOf(step.value)) {
      const item = compileValue(value, builder.scope);
      const list = listNamed(key, builder.scope);
      if (!list) continue;
      const { span } = key;
      const held: Expression = { kind: 'arg', variable: list.key, span };
      assign(builder, key, list, binary('+', held, { kind: 'list', items: [item], span }));
    }
  },
};

/** `pop: list` sets `into` to the last item, and removes it. The list's default items are never removed. */
export const popStep: StepKind = {
  key: 'pop',
  options: ['into'],
  compile(step, builder) {
    const { scope } = builder;
    const [name, into] = [textOf(step.value), textOf(option(step, 'into'))];
    const list = name && listNamed(name, scope);
    const target = into && variableNamed(into, scope);
    if (!name || !list) return;

    const { span } = name;
    const literal = (value: Json): Expression => ({ kind: 'literal', value, span });
    const held = binary('or', { kind: 'arg', variable: list.key, span }, literal([]));
    const rest = binary('pop', held, literal(coerce(list.schema?.default ?? [], list.schema)));
    if (into && target) {
      // When nothing is taken the index is False, which gives None.
      const key = binary('and', binary('!=', rest, held), literal(-1));
      assign(builder, into, target, { kind: 'index', object: held, key, span });
    }
    assign(builder, name, list, rest);
  },
};

function binary(operator: Operator, left: Expression, right: Expression): Expression {
  return { kind: 'binary', operator, left, right, span: left.span };
}

function assign(builder: Builder, name: Scalar, variable: Variable, value: Expression): void {
  variable.computed = true;
  emit(builder, { op: 'set', variable: variable.key, value, span: name.span }, name.text);
}

function listNamed(name: Scalar, scope: Scope): Variable | undefined {
  const variable = variableNamed(name, scope);
  if (!variable || variable.schema?.type === 'array') return variable;
  scope.report.error({
    code: 'not-a-list',
    message: `"push" and "pop" work on a list, and ${quote(name.text)} is not declared as one`,
    span: name.span,
    remedy: 'give the arg "type: array"',
  });
  return undefined;
}
