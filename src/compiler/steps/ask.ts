import type { Expression } from '../../program/expression.ts';
import { compileCondition } from '../expressions/condition.ts';
import { booleanOf, numberOf, textOf } from '../yaml/node.ts';
import { emit, option, type StepKind } from './builder.ts';
import { withTranslatedTitles } from './choice-titles.ts';
import { compileChoices } from './choices.ts';
import { buttonsOf } from './say.ts';
import { targetOf } from './set.ts';

const DEFAULT_TRIES = 3;
const SENTENCE = /[?？؟]\s*$|\S\s+\S.*[.:!。]\s*$/s;

export const askStep: StepKind = {
  key: 'ask',
  options: ['text', 'buttons', 'choices', 'until', 'retry', 'tries', 'optional'],
  compile(step, builder) {
    const { scope } = builder;
    const written = textOf(step.value);
    if (!written) return;
    const template = (key: string): Expression | undefined => {
      const source = textOf(option(step, key));
      return source && scope.translator.template(source, scope);
    };
    const [text, retry] = [template('text'), template('retry')];
    const buttons = buttonsOf(step, builder);
    const { choices } = compileChoices(step, scope);
    const condition = textOf(option(step, 'until'));
    const until = condition && compileCondition(condition, scope);

    if (SENTENCE.test(written.text) && !scope.agent.args.has(written.text)) {
      const [example = 'ARG'] = scope.agent.args.keys();
      scope.report.error({
        code: 'unknown-arg',
        message: '"ask" takes the name of an arg, and this is a question',
        span: written.span,
        remedy: `put the question under "text", like this:\n- ask: ${example}\n  text: ...`,
      });
      return;
    }
    const arg = targetOf(written, scope);
    if (!arg) return;
    emit(
      builder,
      {
        op: 'ask',
        variable: arg.variable,
        name: arg.name,
        ...(text && { text }),
        buttons,
        ...(choices && { choices: withTranslatedTitles(choices, option(step, 'choices'), scope) }),
        ...(until && { until }),
        ...(retry && { retry }),
        tries: numberOf(option(step, 'tries')) ?? DEFAULT_TRIES,
        ...(booleanOf(option(step, 'optional')) && { optional: true }),
        span: step.span,
      },
      written.text,
    );
  },
};
