import { slice } from '../../diagnostics/positions.ts';
import { quote } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Arg, Variable } from '../../program/bot.ts';
import { compileValue } from '../expressions/value.ts';
import { argsOf, splitsOf, unknownArg, type Scope } from '../scope.ts';
import { entriesOf, nameOf, type Scalar } from '../yaml/node.ts';
import { emit, type StepKind } from './builder.ts';

export const setStep: StepKind = {
  key: 'set',
  options: [],
  compile(step, builder) {
    const { scope } = builder;
    for (const { key, value: written } of entriesOf(step.value)) {
      const value = compileValue(written, scope);
      const variable = variableNamed(key, scope);
      if (!variable) continue;
      if (value.kind !== 'literal' || value.value !== null) variable.computed = true;
      emit(builder, { op: 'set', variable: variable.key, value, span: key.span }, key.text);
    }
  },
};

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
