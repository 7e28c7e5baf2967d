import { compileTemplate } from '../expressions/template.ts';
import { textOf, textsOf } from '../yaml/node.ts';
import { emit, option, type StepKind } from './builder.ts';

export const sayStep: StepKind = {
  key: 'bot',
  options: ['buttons'],
  compile(step, builder) {
    const written = textOf(step.value);
    if (!written) return;
    const text = compileTemplate(written, builder.scope);
    const buttons = textsOf(option(step, 'buttons')).map((title) =>
      compileTemplate(title, builder.scope),
    );
    emit(builder, { op: 'say', text, buttons, span: step.span });
  },
};
