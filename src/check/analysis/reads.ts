import type { Agent, CompiledBot } from '../../program/bot.ts';
import { effectsOf, workOf } from '../../program/effects.ts';
import { childrenOf, type Expression } from '../../program/expression.ts';
import type { Instruction } from '../../program/instruction.ts';
import { variableSlot, type Slot } from './writes.ts';

export interface Read {
  slot: Slot;
  expression: Extract<Expression, { kind: 'arg' | 'result' }>;
  /** Absent for the text of a `fallback` or an `otherwise`, which can be said at any point. */
  at?: Instruction;
  /** The read tests whether there is a value, or works without one. */
  expectsNone: boolean;
}

/** Every place where an agent reads an arg or a result. */
export function readsOf(agent: Agent, bot: CompiledBot): Read[] {
  const reads = agent.program.flatMap((at) =>
    readsAt(at, agent, bot).map((read) => ({ ...read, at })),
  );
  const fallback = 'fallback' in agent ? agent.fallback : undefined;
  const anytime = [fallback, agent.guard?.otherwise].flatMap((each) =>
    each?.kind === 'text' ? readsIn(each.text, false) : [],
  );
  return [...reads, ...anytime];
}

export function readsAt(instruction: Instruction, agent: Agent, bot: CompiledBot): Read[] {
  if (instruction.op === 'work') {
    const { prompt, uses } = workOf(agent);
    const fixed = uses.flatMap(({ args = [] }) => args.map(({ value }) => value));
    const within = agent.type === 'llm' ? agent.escalate?.within : undefined;
    const read = [prompt ?? [], fixed, within ?? []].flat().flatMap((each) => readsIn(each, false));
    return [...read, ...uses.flatMap(readsInConfirm)];
  }
  if (instruction.op === 'callTool') {
    const parameters = bot.tools.get(instruction.tool)?.parameters ?? [];
    const passed = instruction.args
      .filter(
        ({ name, implied }) =>
          !implied || parameters.some((each) => each.name === name && each.required),
      )
      .flatMap(({ value }) => readsIn(value, false));
    return [...passed, ...readsInConfirm(instruction)];
  }
  if (instruction.op === 'ask') {
    // `until` and `retry` come after an answer, which may have filled any arg.
    const { text, buttons, choices, until, retry } = instruction;
    const first = [text ?? [], buttons, choices?.from ?? []]
      .flat()
      .flatMap((each) => readsIn(each, false));
    const later = [until ?? [], retry ?? []].flat().flatMap((each) => readsIn(each, false));
    const isFilled = ({ expression }: Read): boolean =>
      expression.kind === 'arg' &&
      (expression.variable === instruction.variable ||
        (!bot.variables.get(expression.variable)?.computed &&
          agent.args.some(({ variable }) => variable === expression.variable)));
    return [...first, ...later.filter((read) => !isFilled(read))];
  }
  const { expressions, condition } = effectsOf(instruction);
  return expressions.flatMap((each) => readsIn(each, each === condition));
}

/** In a `confirm`, the tool's name stands for the call's arguments. */
function readsInConfirm({ tool, confirm }: { tool: string; confirm?: Expression }): Read[] {
  return confirm ? readsIn(confirm, false).filter(({ slot }) => slot !== `tool:${tool}`) : [];
}

function readsIn(expression: Expression, expectsNone: boolean): Read[] {
  if (expression.kind === 'arg') {
    return [{ slot: variableSlot(expression.variable), expression, expectsNone }];
  }
  if (expression.kind === 'result') return [{ slot: expression.of, expression, expectsNone }];
  return childrenOf(expression).flatMap((child) =>
    readsIn(child, takesNone(expression, child, expectsNone)),
  );
}

function takesNone(parent: Expression, child: Expression, isTest: boolean): boolean {
  // A template's own `#if` can't be seen from here.
  if (parent.kind === 'handlebars') return true;
  if (parent.kind === 'unary') return parent.operator !== '-';
  if (parent.kind !== 'binary') return false;
  const { operator, left, right } = parent;
  if (operator === 'and' || operator === 'or') return isTest || child === left;
  if (operator === '+') return right.kind === 'list';
  const isNone = (side: Expression): boolean => side.kind === 'literal' && side.value === null;
  return (operator === '==' || operator === '!=') && (isNone(left) || isNone(right));
}
