import { reachable } from '../../check/control.ts';
import { variableSlot, writesIn, type Writes } from '../../check/data/writes.ts';
import type { Wording } from '../../check/graph/wording.ts';
import { holds } from '../../engine/evaluate.ts';
import { agentNamed } from '../../engine/place.ts';
import { newState } from '../../engine/state.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { flatten, type Expression } from '../../spec/expression.ts';
import type { Instruction, InstructionOf } from '../../spec/instruction.ts';
import type { Json } from '../../spec/json.ts';
import { quote } from '../../spec/report.ts';
import type { Point } from '../coverage/points.ts';
import { readsInStep } from '../samples/reads.ts';
import type { Findings } from './search.ts';

export interface Evidence {
  runnable: RunnableBot;
  wording: Wording;
  /** The keys that the written tests reach. */
  reached: ReadonlySet<string>;
  points: Point[];
  errors: Findings['errors'];
}

/** A condition, and the way that it must go. */
interface Guard {
  step: InstructionOf<'branch'>;
  taken: boolean;
}

const GAVE_UP = 'the search gave up';

/** Why no test reaches a route or a branch. */
export function reasonFor(point: Point, evidence: Evidence): string {
  const { runnable, reached, points, errors } = evidence;
  if (point.kind === 'route') {
    const { examples } = agentNamed(runnable.bot, point.to);
    return examples.length === 0
      ? 'it has no "examples", so routing to it needs a model'
      : 'its examples lead elsewhere, or its first turn needs a model';
  }
  if (point.kind !== 'branch') return GAVE_UP;
  const agent = agentNamed(runnable.bot, point.agent);
  const { step, taken } = point;
  const index = agent.program.indexOf(step);
  if (!reachable(agent, [0]).has(index)) return 'no step that can run leads to it';
  if (agent.type !== 'flow' && agent.type !== 'ensemble') {
    return `it needs a model: ${quote(agent.name)} has a stand-in`;
  }

  const guards = guardsOf(agent.program, index);
  const isMissed = (guard: Guard): boolean =>
    points.some(
      (it) =>
        it.kind === 'branch' &&
        it.step === guard.step &&
        it.taken === guard.taken &&
        !reached.has(it.key),
    );
  const behind = guards.find(isMissed);
  if (behind) return `it lies behind the branch on line ${behind.step.span.line}`;
  const settled =
    step.op === 'branch' && whySettled({ step, taken }, guards, agent.program, evidence);
  if (settled) return settled;
  const error = errors.get(agent.name);
  if (!error) return GAVE_UP;
  const [cause] = error.text.split('. ');
  return `${error.fault === 'model' ? 'it needs a model' : 'a turn on the way fails'}: ${cause}`;
}

function whySettled(
  guard: Guard,
  guards: Guard[],
  program: Instruction[],
  { runnable: { bot, texts, warnings }, wording }: Evidence,
): string | undefined {
  const { condition } = guard.step;
  const writes = writesIn(bot, texts);
  const earlier = guards.find((each) => {
    const between = program.slice(program.indexOf(each.step), program.indexOf(guard.step));
    return areAtOdds(each, guard, wording) && !between.some((it) => changes(it, condition, writes));
  });
  if (earlier) return `it contradicts the condition on line ${earlier.step.span.line}`;
  const { file, line } = condition.span;
  const constant = warnings.find(
    ({ code, span }) => code === 'constant-condition' && span.file === file && span.line === line,
  );
  if (constant) return constant.message;
  const unset = variablesIn(condition).find((variable) => {
    const slot = variableSlot(variable);
    return writes.of(slot).length === 0 && !writes.isFillable(slot);
  });
  if (unset !== undefined) return `${quote(unset)} is never set`;
  const hasClaim = flatten(condition).some(({ kind }) => kind === 'claims');
  return hasClaim
    ? 'no message that was tried means this offline, so it may need a model'
    : undefined;
}

/** The branches that a step stands inside of, or after in a chain of `else`. */
function guardsOf(program: Instruction[], index: number): Guard[] {
  return program.slice(0, index).flatMap((step) => {
    if (step.op !== 'branch') return [];
    if (index < step.otherwise) return [{ step, taken: true }];
    const exit = program[step.otherwise - 1];
    const isElse = exit?.op === 'jump' && exit.span === step.span && index < exit.to;
    return isElse && step.tries === undefined ? [{ step, taken: false }] : [];
  });
}

/** Known for conditions that are worded alike, and for those that compare one arg with constants. */
function areAtOdds(a: Guard, b: Guard, wording: Wording): boolean {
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
    return [a, b].every(({ step, taken }) => holds(state, step.condition) === taken);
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
    step.op.startsWith('call') ||
    writes.at(step).some(({ slot }) => slot === 'message' || slots.includes(slot))
  );
}

function variablesIn(condition: Expression): string[] {
  return flatten(condition).flatMap((part) => (part.kind === 'arg' ? part.variable : []));
}
