import { closure } from '../../collections.ts';
import { quote } from '../../diagnostics/report.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { assignmentsOf, stepsAfter } from '../../program/control-flow.ts';
import { effectsOf } from '../../program/effects.ts';
import { flatten } from '../../program/expression.ts';
import type { Instruction } from '../../program/instruction.ts';
import { waitingIn } from '../analysis/waiting.ts';
import type { Rule } from '../rule.ts';
import { routinesOf, type Routine } from './endless-calls.ts';

/** Agents or subflows that call each other on some path that never waits for the user. */
export const callsGoRound: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    const mayWait = waitingIn(bot);
    const assigned = new Set(
      [...bot.agents.values()].flatMap((agent) =>
        agent.program.flatMap((step) => variablesWrittenBy(step, agent, bot)),
      ),
    );
    /** Nothing takes its answer away, so later rounds skip the question. */
    const staysAnswered = (step: Instruction): boolean => {
      const { asks, condition, isOptional } = effectsOf(step);
      return asks !== undefined && !condition && !isOptional && !assigned.has(asks);
    };
    // Calls that can't end on any path are `endless-calls`.
    const routines = routinesOf(bot).filter(({ canEnd }) => canEnd);
    const untilWait = new Map<Routine, Instruction[]>();
    const calls = new Map<Routine, Routine['calls']>();
    for (const routine of routines) {
      const { agent, start } = routine;
      const reached = closure([start], (at) => {
        const step = agent.program[at];
        return step && (staysAnswered(step) || !mayWait(agent, step)) ? stepsAfter(step, at) : [];
      });
      const steps = new Set([...reached].flatMap((at) => agent.program[at] ?? []));
      untilWait.set(routine, [...steps]);
      calls.set(
        routine,
        routine.calls.filter(({ step, callee }) => steps.has(step) && callee.canEnd),
      );
    }

    for (const circle of circlesIn(calls)) {
      const closing = circle.at(-1);
      const members = circle.map(({ callee }) => callee);
      if (!closing || isBounded(members, untilWait, bot)) continue;
      const names = [closing.callee, ...members].map(({ name }) => quote(name));
      const asks = members.some((routine) => untilWait.get(routine)?.some(staysAnswered));
      report.warning({
        code: 'calls-go-round',
        message: `these calls can go round without waiting for the user: ${names.join(' → ')}`,
        span: closing.step.span,
        remedy: asks
          ? '"ask" is skipped once its arg has a value: before this call, set the arg to None'
          : 'put a "user" step on the way, or end with "return" in place of calling back',
      });
    }
  },
};

/** Circles of calls that share no routine. Each ends with the call that closes it. */
function* circlesIn(calls: Map<Routine, Routine['calls']>): Iterable<Routine['calls']> {
  const seen = new Set<Routine>();
  for (const start of calls.keys()) {
    if (seen.has(start)) continue;
    seen.add(start);
    const stack = [{ routine: start, taken: 0 }];
    const depths = new Map([[start, 0]]);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const callee = calls.get(top.routine)?.[top.taken++]?.callee;
      const depth = callee && depths.get(callee);
      if (!callee) {
        depths.delete(top.routine);
        stack.pop();
      } else if (depth !== undefined) {
        const round = stack.slice(depth);
        yield round.flatMap(({ routine, taken }) => calls.get(routine)?.[taken - 1] ?? []);
        for (const { routine } of round) depths.delete(routine);
      } else if (!seen.has(callee)) {
        seen.add(callee);
        depths.set(callee, stack.length);
        stack.push({ routine: callee, taken: 0 });
      }
    }
  }
}

/** A round is decided by an arg that it also computes, such as a counter, or it uses up `tries`. */
function isBounded(
  circle: Routine[],
  untilWait: Map<Routine, Instruction[]>,
  bot: CompiledBot,
): boolean {
  const steps = circle.flatMap((routine) =>
    (untilWait.get(routine) ?? []).map((step) => ({ step, agent: routine.agent })),
  );
  const written = new Set(steps.flatMap(({ step, agent }) => variablesWrittenBy(step, agent, bot)));
  // Each call of an agent has its own count of `tries`.
  const keepsTries = circle.every(({ start }) => start > 0);
  return steps.some(({ step }) => {
    const { expressions, leadsTo, call, isDecision } = effectsOf(step);
    if (keepsTries && isDecision && 'tries' in step) return true;
    const decisive = leadsTo.length > 1 && !call ? expressions.flatMap(flatten) : [];
    return decisive.some((part) => part.kind === 'arg' && written.has(part.variable));
  });
}

function variablesWrittenBy(step: Instruction, agent: Agent, bot: CompiledBot): string[] {
  return [...assignmentsOf(step, agent, bot), ...effectsOf(step).writes].map(
    ({ variable }) => variable,
  );
}
