import { quote } from '../../diagnostics/report.ts';
import type { Inference } from '../../program/instruction.ts';
import { compileTemplate } from '../expressions/template.ts';
import type { Scope } from '../scope.ts';
import { modelOf } from '../setup/model.ts';
import { textOf } from '../yaml/node.ts';
import { option, type Step } from './builder.ts';

/** A call infers when it says so or names a model, or when its tool has one. */
export function compileInfer(step: Step, tool: string, scope: Scope): { infer?: Inference } {
  const written = option(step, 'infer');
  const flag = written?.kind === 'scalar' ? written.value : undefined;
  const named = option(step, 'model');
  const model = (named && modelOf(named)) ?? scope.toolbox.tools.get(tool)?.model;
  if (flag === false || (!written && !model)) return {};
  const purpose = flag === true ? undefined : textOf(written);
  return {
    infer: {
      ...(purpose && { purpose: compileTemplate(purpose, scope) }),
      ...(model && { model }),
    },
  };
}

export function refuseInfer(step: Step, name: string, scope: Scope): void {
  const entry = step.entries.get('infer') ?? step.entries.get('model');
  if (!entry) return;
  scope.report.error({
    code: 'misplaced-key',
    message: `only a tool's arguments can be inferred, and ${quote(name)} is not called as a tool`,
    span: entry.key.span,
    remedy: `remove ${quote(entry.key.text)}, and pass what it needs under "args"`,
  });
}
