import { quote } from '../../diagnostics/report.ts';
import type { Expression } from '../../program/expression.ts';
import { ESCALATE, isEscalateStep, type Scope } from '../scope.ts';
import { textOf, type Node } from '../yaml/node.ts';
import { emit, option, type StepKind } from './builder.ts';
import { compileDuration } from './events.ts';

const DEFAULT_QUEUE = 'support';

export const escalateStep: StepKind = {
  key: ESCALATE,
  options: ['within'],
  compile(step, builder) {
    const { scope } = builder;
    if (!isEscalateStep(ESCALATE, scope)) {
      scope.report.error({
        code: 'ambiguous-name',
        message: `the bot has something of its own named ${quote(ESCALATE)}, which hides this step's result`,
        span: step.key.span,
        remedy: 'rename that or, if it is to be run here, write "call: escalate"',
      });
    }
    const target = escalationTarget(step.value, option(step, 'within'), scope);
    const call = { result: `tool:${ESCALATE}`, tested: false, span: step.span } as const;
    emit(builder, { op: 'escalate', ...target, ...call }, target.queue);
  },
};

export function escalationTarget(
  queue: Node | undefined,
  within: Node | undefined,
  scope: Scope,
): { queue: string; within?: Expression } {
  return {
    queue: textOf(queue)?.text.trim() || DEFAULT_QUEUE,
    ...(within && { within: compileDuration(within, scope) }),
  };
}
