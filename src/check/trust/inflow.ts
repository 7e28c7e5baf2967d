import type { PathStep } from '../../diagnostics/diagnostic.ts';
import { quote } from '../../diagnostics/report.ts';
import { show } from '../../json/show.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { childrenOf, type Expression, type ResultKey } from '../../program/expression.ts';
import { constantOf } from '../analysis/values.ts';
import type { ToolCall } from './calls.ts';

/** Who can choose a value, the most trusted first. */
export const PARTIES = ['literal', 'host', 'tool', 'user', 'model'] as const;
export type Party = (typeof PARTIES)[number];

/** What keeps a value from one step to another. A result without a `field` is all of it. */
export type Holder =
  | { kind: 'variable'; key: string }
  | { kind: 'session'; name: string }
  | { kind: 'result'; of: ResultKey; field?: string };

/** One way in which a value gets somewhere: from a party, or out of a holder. */
export interface Inflow extends PathStep {
  from: Party | Holder;
  /** A sensitive value does not pass this way, though its placeholder may. */
  isMasked?: true;
  /** It is the answer to a sensitive `ask`, which is kept nowhere else. */
  isSealed?: true;
  /** What to read instead, where another field gives the same without this inflow. */
  instead?: string;
}

export function isUntrusted({ from }: Pick<Inflow, 'from'>): boolean {
  return from === 'user' || from === 'model';
}

/** All that goes into an expression. `target` begins each note, as in `"total" gets`. */
export function inflowsIn(expression: Expression, target: string, bot: CompiledBot): Inflow[] {
  const one = (from: Inflow['from'], what: string): Inflow[] => [
    { from, span: expression.span, note: `${target} ${what}` },
  ];
  const result = (of: ResultKey, field?: string): Inflow[] =>
    one({ kind: 'result', of, field }, labelOfResult(of, field));
  switch (expression.kind) {
    case 'arg':
      return one({ kind: 'variable', key: expression.variable }, labelOf(expression.variable, bot));
    case 'session':
      return one({ kind: 'session', name: expression.name }, quote(`session.${expression.name}`));
    case 'result':
      return result(expression.of);
    case 'input':
      return one('user', "the user's message");
    case 'claims':
    case 'clicks':
      return one('user', `what the user ${expression.kind}`);
    case 'index': {
      const { object, key } = expression;
      const field = constantOf(key);
      if (object.kind === 'result' && field !== undefined) return result(object.of, show(field));
      break;
    }
    default:
  }
  const children = childrenOf(expression);
  if (children.length === 0) return one('literal', 'a fixed value');
  // The key of an index counts, since it chooses the value.
  const inflows = children.flatMap((child) => inflowsIn(child, target, bot));
  const read = inflows.filter(({ from }) => from !== 'literal');
  return read.length > 0 ? read : inflows.slice(0, 1);
}

/** What a call passes for one parameter or, without a name, for all. */
export function inflowsOfCall(
  call: ToolCall,
  name: string | undefined,
  bot: CompiledBot,
): Inflow[] {
  const { tool, args, open, hasMoreOpen, span } = call;
  const isWanted = (each: string): boolean => name === undefined || each === name;
  const given = args.filter((each) => isWanted(each.name));
  const chosen = open.filter(isWanted).map(quote);
  if (hasMoreOpen && (name === undefined || given.length + chosen.length === 0)) {
    chosen.push(name === undefined ? 'any argument' : quote(name));
  }
  return [
    ...given.flatMap((each) =>
      inflowsIn(each.value, `${quote(each.name)} of ${quote(tool.name)} gets`, bot),
    ),
    ...chosen.map((each): Inflow => ({
      from: 'model',
      span,
      note: `a model chooses ${each} for ${quote(tool.name)}`,
    })),
  ];
}

export function labelOf(variable: string, { variables }: CompiledBot): string {
  const { args = [] } = variables.get(variable) ?? {};
  return quote(args.length === 1 ? (args[0]?.name ?? variable) : variable);
}

/** The name that steps know a tool, an agent or a subflow by. */
export function calleeOf(of: ResultKey): string {
  return of.replace(/^(?:tool:|agent:|subflow:[^/]*\/)/, '');
}

export function labelOfResult(of: ResultKey, field: string | undefined): string {
  const callee = calleeOf(of);
  return field === undefined ? `the result of ${quote(callee)}` : quote(`${callee}.${field}`);
}
