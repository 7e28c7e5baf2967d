import type { Choices } from '../../program/instruction.ts';
import { compileValue } from '../expressions/value.ts';
import { reportUnknownName, type Scope } from '../scope.ts';
import { field, textOf } from '../yaml/node.ts';
import { option, type WrittenStep } from './builder.ts';

/** The `choices` of an `ask`: a list, an expression that gives one, or `{from, title, value}`. */
export function compileChoices(step: WrittenStep, scope: Scope): { choices?: Choices } {
  const written = option(step, 'choices');
  const list = written?.kind === 'mapping' ? field(written, 'from') : written;
  if (!list) return {};
  const buttons = step.entries.get('buttons');
  if (buttons) {
    scope.report.error({
      code: 'misplaced-key',
      message: 'an "ask" with "choices" has a button for each of them, and takes no others',
      span: buttons.key.span,
      remedy: 'remove "buttons"',
    });
  }
  const from = compileValue(list, scope);
  if (from.kind === 'word') reportUnknownName(from, scope);
  const [title, value] = ['title', 'value'].map((key) => textOf(field(written, key))?.text);
  return { choices: { from, ...(title && { title }), ...(value && { value }) } };
}
