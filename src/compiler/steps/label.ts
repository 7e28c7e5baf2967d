import { quote } from '../../diagnostics/report.ts';
import { textOf, type Scalar } from '../yaml/node.ts';
import type { Builder, StepKind } from './builder.ts';

export const labelStep: StepKind = {
  key: 'label',
  options: [],
  compile(step, builder) {
    const name = textOf(step.value);
    if (name) placeLabel(name, builder);
  },
};

export function placeLabel({ text, span }: Scalar, builder: Builder): void {
  const { labels, place, program, scope } = builder;
  const first = labels.get(text);
  if (first || scope.agent.subflows.has(text)) {
    scope.report.error({
      code: 'duplicate-label',
      message: `${quote(text)} is already ${first ? `a label, on line ${first.span.line}` : 'a subflow of this agent'}`,
      span,
      remedy: 'rename one of the two',
    });
    return;
  }
  labels.set(text, { index: program.length, isInSubflow: place.subflow !== undefined, span });
  place.label = text;
}
