import type { Expression } from '../../program/expression.ts';
import { textOf, textsOf } from '../yaml/node.ts';
import { emit, option, type Builder, type StepKind, type WrittenStep } from './builder.ts';

export const sayStep: StepKind = {
  key: 'bot',
  options: ['buttons'],
  compile(step, builder) {
    const written = textOf(step.value);
    if (!written) return;
    const text = builder.scope.translator.template(written, builder.scope);
    emit(builder, { op: 'say', text, buttons: buttonsOf(step, builder), span: step.span });
  },
};

export function buttonsOf(step: WrittenStep, { scope }: Builder): Expression[] {
  return textsOf(option(step, 'buttons')).map((title) => scope.translator.template(title, scope));
}
