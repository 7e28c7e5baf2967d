import type { Span } from '../diagnostics/diagnostic.ts';
import type { Json } from '../json/json.ts';
import type { FormatName } from '../language/formats.ts';

/** A condition or a value, with every name resolved. */
export type Expression = { span: Span } & (
  | { kind: 'literal'; value: Json }
  /** An unquoted word that is not a known name, and so is taken as text. */
  | { kind: 'word'; text: string }
  /** An arg, by the key of its variable in `Bot.variables`. */
  | { kind: 'arg'; variable: string }
  /** `session.NAME`. */
  | { kind: 'session'; name: string }
  /** What the last call of a tool, agent or subflow left: `success`, `error`, `message`, ... */
  | { kind: 'result'; of: ResultKey }
  /** `_user_input`. */
  | { kind: 'input' }
  /** `object.key` and `object[key]`. */
  | { kind: 'index'; object: Expression; key: Expression }
  | { kind: 'unary'; operator: 'not' | '-' | 'len'; operand: Expression }
  | { kind: 'binary'; operator: Operator; left: Expression; right: Expression }
  /** `re.match`. The pattern is already anchored at the start, and keeps no state. */
  | { kind: 'match'; pattern: RegExp; subject: Expression }
  | { kind: 'claims'; claim: Claim }
  | { kind: 'clicks'; titles: string[] }
  | { kind: 'list'; items: Expression[] }
  | { kind: 'object'; entries: [string, Expression][] }
  /** `money(x, "USD")`, `date(x)` and the like. */
  | { kind: 'format'; name: FormatName; args: Expression[] }
  /** `title(arg)`: the title of the choice that the arg holds. */
  | { kind: 'title'; arg: Extract<Expression, { kind: 'arg' }> }
  /** Text with `${...}` in it: the parts, each shown as text, joined. */
  | { kind: 'text'; parts: Expression[] }
  /** In a translation: a value, or each item of a list, as its title if it has one. */
  | { kind: 'titled'; value: Expression; titles: Record<string, string> }
  /** Text with `{{...}}` in it. `render` takes the value of each binding, under its name. */
  | {
      kind: 'handlebars';
      source: string;
      bindings: [string, Expression][];
      render: (values: Record<string, Json>, printer: Printer) => string;
    }
);

/** How a Handlebars template turns values into text. */
export interface Printer {
  /** `binding` is given when the value is the whole of that binding. */
  show: (value: Json, binding?: string) => string;
  format: (name: FormatName, args: Json[]) => Json;
}

export type Operator =
  | 'and'
  | 'or'
  | '=='
  | '!='
  | '<'
  | '<='
  | '>'
  | '>='
  | 'in'
  | '+'
  | '-'
  | '*'
  | '/'
  | '%'
  /** For the `pop` step: the left list without its last item. The right list's items are kept. */
  | 'pop';

export const COMPARISONS: Operator[] = ['==', '!=', '<', '<=', '>', '>=', 'in'];

/** `tool:NAME`, `agent:NAME` or `subflow:AGENT/NAME`. */
export type ResultKey = `${'tool' | 'agent' | 'subflow'}:${string}`;

/** `the user claims "example", "another"`. */
export interface Claim {
  /** `AGENT#N`, counting an agent's claims from 1. Models answer with it. */
  id: string;
  examples: string[];
}

export function childrenOf(expression: Expression): Expression[] {
  switch (expression.kind) {
    case 'index':
      return [expression.object, expression.key];
    case 'unary':
      return [expression.operand];
    case 'binary':
      return [expression.left, expression.right];
    case 'match':
      return [expression.subject];
    case 'list':
      return expression.items;
    case 'object':
      return expression.entries.map(([, value]) => value);
    case 'format':
      return expression.args;
    case 'title':
      return [expression.arg];
    case 'text':
      return expression.parts;
    case 'titled':
      return [expression.value];
    case 'handlebars':
      return expression.bindings.map(([, value]) => value);
    case 'literal':
    case 'word':
    case 'arg':
    case 'session':
    case 'result':
    case 'input':
    case 'claims':
    case 'clicks':
      return [];
  }
}

/** An expression and all that it holds, in reading order. */
export function flatten(expression: Expression): Expression[] {
  return [expression, ...childrenOf(expression).flatMap(flatten)];
}
