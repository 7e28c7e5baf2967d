import type { Expression } from '../../program/expression.ts';
import type { Instruction } from '../../program/instruction.ts';
import { compileValue } from '../expressions/value.ts';
import { indexExpression } from '../scope.ts';
import { itemsOf, numberOf, textOf } from '../yaml/node.ts';
import { emit, option, type StepKind } from './builder.ts';
import { variableNamed } from './set.ts';

export const forStep: StepKind = {
  key: 'for',
  options: ['in', 'do', 'collect', 'into', 'concurrency', 'on_error'],
  compile(step, builder) {
    const { scope, program } = builder;
    const { span } = step;
    const [name, list, body] = [textOf(step.value), option(step, 'in'), option(step, 'do')];
    if (!name || !list || !body) {
      const remedy = 'write it like this:\n- for: item\n  in: items\n  do:\n    - bot: ${item}';
      scope.report.error({
        code: 'missing-key',
        message: '"for" needs "in" and "do"',
        span,
        remedy,
      });
      return;
    }
    const target = textOf(option(step, 'into'));
    const [item, into] = [name, target].map((each) => each && variableNamed(each, scope));
    if (!item) return;
    for (const variable of [item, into]) if (variable) variable.computed = true;

    const start = program.length;
    const loop = emit(
      builder,
      {
        op: 'each',
        items: compileValue(list, scope),
        variable: item.key,
        ...(into && { into: into.key }),
        concurrency: numberOf(option(step, 'concurrency')) ?? 1,
        skipsFailures: textOf(option(step, 'on_error'))?.text === 'skip',
        end: start,
        span,
      },
      name.text,
    );
    builder.compileBlock(body.kind === 'list' ? itemsOf(body) : [body]);
    loop.end = program.length;

    const written = option(step, 'collect');
    const collect = written
      ? compileValue(written, scope)
      : into && lastResult(program.slice(start));
    emit(
      builder,
      { op: 'nextItem', start, ...(collect && { collect }), implied: true, span },
      name.text,
    );
    if (Boolean(collect) === Boolean(target)) return;
    scope.report.error({
      code: 'missing-key',
      message: collect
        ? '"collect" needs an arg to put its results in'
        : 'there is nothing to put "into" the arg',
      span,
      remedy: collect
        ? 'add "into: ARG"'
        : 'add "collect: VALUE", or a "call" to the steps of "do"',
    });
  },
};

function lastResult(body: Instruction[]): Expression | undefined {
  const call = body.findLast((step) => 'result' in step);
  return (
    call &&
    indexExpression({ kind: 'result', of: call.result, span: call.span }, 'result', call.span)
  );
}
