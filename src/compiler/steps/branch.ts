import { quote } from '../../diagnostics/report.ts';
import type { Expression } from '../../program/expression.ts';
import { compileCondition } from '../expressions/condition.ts';
import { field, isEmpty, itemsOf, numberOf, textOf, type Node } from '../yaml/node.ts';
import { emit, option, type Builder, type StepKind, type WrittenStep } from './builder.ts';

export const ifStep: StepKind = {
  key: 'if',
  options: ['then', 'else', 'tries'],
  compile: compileChain,
};

export const elseIfStep: StepKind = { ...ifStep, key: 'else if', compile: compileOrphan };

export const elseStep: StepKind = { key: 'else', options: ['then'], compile: compileOrphan };

/** An `if`, with the `else if` and `else` items that follow it. */
function compileChain(first: WrittenStep, builder: Builder, following: WrittenStep[]): void {
  const arms = first.key.text === 'else' ? [] : [first];
  let last = first;
  while (!last.entries.has('else') && /^else( if)?$/.test(following.at(-1)?.key.text ?? '')) {
    last = following.pop() ?? last;
    if (last.key.text === 'else') break;
    arms.push(last);
  }
  const hasElse = last.entries.has('else');

  const exits: { to: number }[] = [];
  for (const arm of arms) {
    const { span } = arm;
    const tries = numberOf(option(arm, 'tries'));
    const condition = conditionOf(arm, builder);
    const branch = emit(builder, {
      op: 'branch',
      condition,
      otherwise: 0,
      ...(tries !== undefined && { tries }),
      hasElse,
      span,
    });
    if (!arm.entries.has('then')) reportNoThen(arm, builder);
    builder.compileBlock(itemsOf(option(arm, 'then')));
    if (hasElse || arm !== last) {
      exits.push(emit(builder, { op: 'jump', to: 0, leavesSubflows: false, implied: true, span }));
    }
    branch.otherwise = builder.program.length;
  }
  if (hasElse) builder.compileBlock(itemsOf(elseOf(last, builder)));
  for (const exit of exits) exit.to = builder.program.length;
}

function conditionOf({ value, span }: WrittenStep, { scope }: Builder): Expression {
  const written = textOf(value);
  return written ? compileCondition(written, scope) : { kind: 'literal', value: null, span };
}

/** The steps of an `else`, which may stand under a `then`, either inside it or beside it. */
function elseOf(step: WrittenStep, { scope }: Builder): Node | undefined {
  const value = option(step, 'else');
  const beside = step.key.text === 'else' ? step.entries.get('then') : undefined;
  if (!value || isEmpty(value)) return beside?.value;
  if (beside) {
    scope.report.error({
      code: 'misplaced-key',
      message: 'this "else" has steps of its own, and a "then" as well',
      span: beside.key.span,
      remedy: 'keep one of the two; for another condition, write "else if"',
    });
  }
  return field(value, 'if') ? value : (field(value, 'then') ?? value);
}

function compileOrphan(step: WrittenStep, builder: Builder, following: WrittenStep[]): void {
  builder.scope.report.error({
    code: 'else-without-if',
    message: `this ${quote(step.key.text)} follows no open "if"`,
    span: step.key.span,
    remedy: 'put it right after an "if" or "else if" that has no "else", at the same depth',
  });
  compileChain(step, builder, following);
}

function reportNoThen({ key }: WrittenStep, { scope }: Builder): void {
  scope.report.error({
    code: 'missing-key',
    message: `this ${quote(key.text)} has no "then"`,
    span: key.span,
    remedy: `line "then:" up under ${quote(key.text)}, and list the steps below it`,
  });
}
