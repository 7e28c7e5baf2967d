import { closure } from '../../collections.ts';
import type { Report } from '../../diagnostics/report.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { reachable, stepsAfter, withSubflow } from '../../program/control-flow.ts';
import { effectsOf, variablesSetBy } from '../../program/effects.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import type { Instruction, InstructionOf } from '../../program/instruction.ts';
import { constantOf } from '../analysis/values.ts';
import { waitingIn } from '../analysis/waiting.ts';
import type { Rule } from '../rule.ts';

/** A jump back that can go round without waiting for the user. */
export const endlessLoop: Rule = {
  needsWholeBot: true,
  check: checkLoops,
  checkPart: checkLoops,
};

function checkLoops(bot: CompiledBot, report: Report): void {
  const mayWait = waitingIn(bot);
  for (const agent of bot.agents.values()) {
    for (const { jump, body } of unboundedLoops(agent)) {
      const steps = [...body]
        .flatMap((index) => agent.program[index] ?? [])
        .flatMap((step) => withSubflow(agent, step));
      const skipped = steps
        .filter((step) => step.op === 'ask')
        .filter((ask) => staysAnswered(ask, steps) && !repeatsOnlyIfSkipped(ask, agent, body));
      const waits = (step: Instruction): boolean =>
        step.op !== 'callSubflow' && !skipped.some((ask) => ask === step) && mayWait(agent, step);
      if (steps.some(waits) || countsItsRounds(steps)) continue;
      const [ask] = skipped;
      const canLeave = steps.some((step) => mayLeave(step, bot));
      // A user who skips an optional question each time keeps the loop waiting.
      report[canLeave || skipped.some(({ optional }) => optional) ? 'warning' : 'error']({
        code: 'endless-loop',
        message: `this loop never waits for the user, and ${canLeave ? 'nothing bounds it' : 'has no way out'}`,
        span: jump.span,
        remedy: ask
          ? `"ask" is skipped once its arg has a value: clear it with "set: {${ask.name}: None}"`
          : 'put a "user" step in the loop, or add "tries: 3" to this step',
      });
    }
  }
}

/** Nothing in the loop can take the answer away, so later rounds skip the question. */
function staysAnswered({ variable, until }: InstructionOf<'ask'>, steps: Instruction[]): boolean {
  const mayClear = (step: Instruction): boolean => {
    const { call } = effectsOf(step);
    const passesArgs = call?.kind === 'subflow' && call.args.length > 0;
    return call?.kind === 'agent' || passesArgs || variablesSetBy([step]).includes(variable);
  };
  return until === undefined && !steps.some(mayClear);
}

/** The loop goes round only while an optional question has no answer, so each round asks it. */
function repeatsOnlyIfSkipped(
  { variable, optional }: InstructionOf<'ask'>,
  { program }: Agent,
  body: Set<number>,
): boolean {
  const isArg = (part: Expression): boolean => part.kind === 'arg' && part.variable === variable;
  /** What the condition gives for an answer, where it only tests whether there is one. */
  const ifAnswered = (test: Expression): boolean | undefined => {
    if (test.kind === 'unary')
      return test.operator === 'not' && isArg(test.operand) ? false : undefined;
    if (test.kind !== 'binary') return isArg(test) || undefined;
    const isNoneTest = isArg(test.left) && constantOf(test.right) === null;
    return isNoneTest ? test.operator === '!=' : undefined;
  };
  return (
    optional === true &&
    [...body].some((at) => {
      const step = program[at];
      if (step?.op !== 'branch') return false;
      const isTaken = ifAnswered(step.condition);
      return isTaken !== undefined && !body.has(isTaken ? at + 1 : step.otherwise);
    })
  );
}

/** A failure that no step tests ends the agent, and its caller may count on that. */
function mayLeave(step: Instruction, bot: CompiledBot): boolean {
  if (effectsOf(step).isDecision || 'tries' in step) return true;
  const untested = closure<Instruction>([step], (each) => {
    const { call } = effectsOf(each);
    return call?.kind === 'agent' && !call.tested ? (bot.agents.get(call.name)?.program ?? []) : [];
  });
  return [...untested].some(mayFailItself);
}

function mayFailItself(step: Instruction): boolean {
  if (step.op === 'return') return step.status === 'error';
  if (step.op === 'each') return !Array.isArray(constantOf(step.items));
  const { call } = effectsOf(step);
  return step.op === 'work' || (call?.kind === 'tool' && !call.tested);
}

/** Each jump back that can be reached again from its target without using up any `tries`. */
function* unboundedLoops(agent: Agent): Iterable<{ jump: Instruction; body: Set<number> }> {
  const { program } = agent;
  const after = program.map(freeSuccessorsOf);
  const before = program.map((): number[] => []);
  for (const [from, targets] of after.entries()) for (const to of targets) before[to]?.push(from);

  for (const index of reachable(agent, [0])) {
    const jump = program[index];
    if (jump?.op !== 'jump' || jump.tries !== undefined || jump.to > index) continue;
    const leadingHere = closure([index], (at) => (at === jump.to ? [] : (before[at] ?? [])));
    if (!leadingHere.has(jump.to)) continue;
    const body = closure([jump.to], (at) => (after[at] ?? []).filter((to) => leadingHere.has(to)));
    yield { jump, body };
  }
}

function freeSuccessorsOf(step: Instruction, index: number): number[] {
  if (step.op === 'jump' && step.tries !== undefined) return [index + 1];
  if (step.op === 'branch' && step.tries !== undefined) return [step.otherwise];
  return stepsAfter(step, index);
}

/** It tests an arg that it also computes, such as a counter. */
function countsItsRounds(steps: Instruction[]): boolean {
  const written = new Set(variablesSetBy(steps));
  return steps
    .flatMap((step) => (step.op === 'branch' ? flatten(step.condition) : []))
    .some((part) => part.kind === 'arg' && written.has(part.variable));
}
