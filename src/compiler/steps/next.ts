import { quote } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Argument } from '../../program/instruction.ts';
import { calleeOf, resultKeyOf } from '../scope.ts';
import { nameOf, numberOf, textOf, type Scalar } from '../yaml/node.ts';
import { emit, option, type Builder, type StepKind, type WrittenStep } from './builder.ts';

export const nextStep: StepKind = {
  key: 'next',
  options: ['tries'],
  compile(step, builder, following) {
    const name = textOf(step.value);
    if (!name) return;
    const { scope } = builder;
    if (scope.agent.subflows.has(name.text) && !option(step, 'tries') && following.length > 0) {
      emitSubflowCall(step, name.text, [], builder);
      return;
    }
    emitJump(step, name, builder, (isFound) => {
      if (isFound) return;
      const isCallable = calleeOf(name.text, scope) !== undefined;
      scope.report.error({
        code: 'unknown-label',
        message: `${quote(name.text)} is not a label or subflow of ${quote(scope.agent.name)}`,
        span: name.span,
        ...didYouMean(
          nameOf(name),
          [...builder.labels.keys(), ...builder.subflows.keys()],
          isCallable
            ? `run it with "call: ${name.text}"`
            : `mark the place with "- label: ${name.text}"`,
        ),
      });
    });
  },
};

/** A jump to a label or subflow. Once all are placed, `settled` is told whether the target exists. */
export function emitJump(
  step: WrittenStep,
  name: Scalar,
  builder: Builder,
  settled: (isFound: boolean) => void,
): void {
  const tries = numberOf(option(step, 'tries'));
  const isInSubflow = builder.place.subflow !== undefined;
  const to = builder.program.length + 1;
  const jump = emit(
    builder,
    {
      op: 'jump',
      to,
      ...(tries !== undefined && { tries }),
      leavesSubflows: false,
      span: step.span,
    },
    name.text,
  );
  builder.pending.push(() => {
    const target = builder.subflows.get(name.text) ?? builder.labels.get(name.text);
    settled(target !== undefined);
    if (!target) return;
    jump.to = target.index;
    jump.leavesSubflows = isInSubflow && !target.isInSubflow;
  });
}

export function emitSubflowCall(
  { key, span }: WrittenStep,
  subflow: string,
  args: Argument[],
  builder: Builder,
): void {
  const result = resultKeyOf(subflow, builder.scope);
  const call = emit(
    builder,
    { op: 'callSubflow', subflow, to: 0, args, result, tested: false, span },
    subflow,
  );
  if (key.text === 'next') call.nextKey = key.span;
  builder.pending.push(() => {
    call.to = builder.subflows.get(subflow)?.index ?? 0;
  });
}
