import { variableSlot, type Writes } from '../../check/analysis/writes.ts';
import { holds } from '../../engine/evaluate.ts';
import { newState } from '../../engine/state.ts';
import type { Json } from '../../json/json.ts';
import { agentNamed } from '../../program/bot.ts';
import { reachable } from '../../program/control-flow.ts';
import { effectsOf } from '../../program/effects.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import type { Instruction, InstructionOf } from '../../program/instruction.ts';
import type { SourceText } from '../../program/source-text.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import type { CoveragePoint } from '../coverage/coverage.ts';
import { readsInStep } from '../samples/reads.ts';

/** What is known of a bot before any of it runs. */
export interface Analysis {
  runnable: RunnableBot;
  wording: SourceText;
  writes: Writes;
}

/** A condition, and the way that it must go. */
export interface Guard {
  step: InstructionOf<'branch'>;
  taken: boolean;
}

/** Why no conversation can reach a step or a branch, where the YAML alone shows that. */
export function whyImpossible(point: CoveragePoint, analysis: Analysis): string | undefined {
  if (point.kind !== 'step' && point.kind !== 'branch') return undefined;
  const agent = agentNamed(analysis.runnable.bot, point.agent);
  const { program } = agent;
  const index = program.indexOf(point.step);
  if (!reachable(agent, [0]).has(index)) return 'no step that can run leads to it';
  const closed = guardsOf(program, index).find((guard) => whyClosed(guard, program, analysis));
  if (closed) return behind(closed);
  if (point.kind !== 'branch' || point.step.op !== 'branch') return undefined;
  return whyClosed({ step: point.step, taken: point.taken }, program, analysis);
}

export function behind({ step }: Guard): string {
  return `it lies behind the branch on line ${step.span.line}`;
}

function whyClosed(guard: Guard, program: Instruction[], analysis: Analysis): string | undefined {
  const { runnable, writes } = analysis;
  const { condition, tries } = guard.step;
  if (!guard.taken && tries !== undefined) return undefined;
  const index = program.indexOf(guard.step);
  const earlier = guardsOf(program, index).find((each) => {
    const between = program.slice(program.indexOf(each.step), each.taken ? index : 0);
    return (
      areAtOdds(each, guard, analysis) && !between.some((it) => changes(it, condition, writes))
    );
  });
  if (earlier) return `it contradicts the condition on line ${earlier.step.span.line}`;
  return runnable.warnings.find(
    ({ code, span, message }) =>
      code === 'constant-condition' &&
      span === condition.span &&
      message.includes(guard.taken ? 'never hold' : 'always holds'),
  )?.message;
}

/** The branches that a step stands inside of, or after in a chain of `else`. */
export function guardsOf(program: Instruction[], index: number): Guard[] {
  return program.slice(0, index).flatMap((step): Guard[] => {
    if (step.op !== 'branch') return [];
    if (index < step.otherwise) return [{ step, taken: true }];
    const exit = program[step.otherwise - 1];
    const isElse = exit?.op === 'jump' && exit.span === step.span && index < exit.to;
    return isElse && step.tries === undefined ? [{ step, taken: false }] : [];
  });
}

/** Known for conditions that are worded alike, and for those that compare one arg with constants. */
function areAtOdds(a: Guard, b: Guard, { runnable: { bot }, wording }: Analysis): boolean {
  const conditions = [a, b].map(({ step }) => step.condition);
  if (new Set(conditions.map(wording.of)).size === 1) return a.taken !== b.taken;
  const [variable, ...others] = new Set(conditions.flatMap(variablesIn));
  if (variable === undefined || others.length > 0 || !conditions.flatMap(flatten).every(isPlain)) {
    return false;
  }
  const constants = [a, b].flatMap(({ step }) => readsInStep(step)).flatMap(({ values }) => values);
  const numbers = constants.filter((value) => typeof value === 'number');
  const probes: Json[] = [...constants, ...numbers.flatMap((x) => numbers.map((y) => (x + y) / 2))];
  return !probes.some((value) => {
    const state = newState('');
    state.values[variable] = { value, from: 'host' };
    return [a, b].every(({ step, taken }) => holds({ bot, state }, step.condition) === taken);
  });
}

function isPlain(part: Expression): boolean {
  if (part.kind === 'binary') return !'+-*/%'.includes(part.operator);
  if (part.kind === 'unary') return part.operator === 'not';
  return ['arg', 'literal', 'word', 'list'].includes(part.kind);
}

function changes(step: Instruction, condition: Expression, writes: Writes): boolean {
  const slots = variablesIn(condition).map(variableSlot);
  return (
    effectsOf(step).call !== undefined ||
    writes.at(step).some(({ slot }) => slot === 'message' || slots.includes(slot))
  );
}

export function variablesIn(condition: Expression): string[] {
  return flatten(condition).flatMap((part) => (part.kind === 'arg' ? part.variable : []));
}
