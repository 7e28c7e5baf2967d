import { slice } from '../../diagnostics/positions.ts';
import { quote } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Arg, Variable } from '../../program/bot.ts';
import type { Expression } from '../../program/expression.ts';
import type { Argument } from '../../program/instruction.ts';
import { compileValue } from '../expressions/value.ts';
import {
  argsOf,
  isSession,
  SESSION,
  splitsOf,
  unknownArg,
  unknownSessionValue,
  type Scope,
} from '../scope.ts';
import { entriesOf, nameOf, type Scalar } from '../yaml/node.ts';
import { emit, type StepKind } from './builder.ts';

export const setStep: StepKind = {
  key: 'set',
  options: [],
  compile(step, builder) {
    const { scope } = builder;
    const values: Argument[] = [];
    for (const { key, value: written } of entriesOf(step.value)) {
      const value = compileValue(written, scope);
      const [owner = '', name = ''] = splitsOf(key.text)[0] ?? [];
      if (isSession(owner, scope)) {
        if (scope.session.has(name))
          values.push({ name, value: forSession(name, value, scope), span: key.span });
        else scope.report.error(unknownSessionValue(name, nameOf(key).span, scope));
        continue;
      }
      const variable = variableNamed(key, scope);
      if (!variable) continue;
      if (value.kind !== 'literal' || value.value !== null) variable.computed = true;
      emit(builder, { op: 'set', variable: variable.key, value, span: key.span }, key.text);
    }
    const [first] = values;
    if (first) emit(builder, { op: 'setSession', values, span: first.span }, first.name);
  },
};

/** As text, "none" and "false" would name a customer, and sign no one out. */
function forSession(name: string, value: Expression, { session, report }: Scope): Expression {
  const { span } = value;
  if (value.kind === 'word' && /^(?:none|null)$/i.test(value.text))
    return { kind: 'literal', value: null, span };
  if (value.kind === 'literal' && value.value === false && session.get(name)?.isIdentity) {
    const message = `"${SESSION}.${name}" says who the customer is, and false is not None`;
    report.error({
      code: 'wrong-value',
      message,
      span,
      remedy: 'to sign the customer out, write None',
    });
  }
  return value;
}

export function variableNamed(name: Scalar, scope: Scope): Variable | undefined {
  const arg = targetOf(name, scope);
  return arg && scope.variables.get(arg.variable);
}

/** The arg that `x` or `agent.x` names. */
export function targetOf(key: Scalar, scope: Scope): Arg | undefined {
  const splits = splitsOf(key.text);
  const arg =
    scope.agent.args.get(key.text) ??
    splits.map(([owner, member]) => argsOf(owner, scope)?.get(member)).find(Boolean);
  if (arg) return arg;

  const [owner] = splits[0] ?? [];
  if (owner === undefined) {
    scope.report.error(unknownArg(nameOf(key), scope.agent, scope));
  } else if (owner === SESSION && !argsOf(owner, scope)) {
    const isDeclared = isSession(owner, scope);
    scope.report.error({
      code: isDeclared ? 'untrusted-session' : 'unknown-name',
      message: isDeclared
        ? 'only "set" can write a session value'
        : 'this bot has no session values',
      span: key.span,
      remedy: isDeclared
        ? 'ask for an arg, check it with a tool, and set the session value from what the tool returns'
        : 'declare them at the top level, like this:\nsession:\n  customer_id: string',
    });
  } else if (argsOf(owner, scope)) {
    const member = nameOf(slice(key, owner.length + 1));
    scope.report.error(unknownArg(member, scope.agents.get(owner) ?? scope.agent));
  } else {
    const name = nameOf(slice(key, 0, owner.length));
    scope.report.error({
      code: 'unknown-agent',
      message: `${quote(owner)} is not an agent of this bot`,
      span: name.span,
      ...didYouMean(name, scope.agents.keys(), 'only a whole arg can be set, as "x" or "agent.x"'),
    });
  }
  return undefined;
}
