import { closure } from '../../collections.ts';
import { quote } from '../../diagnostics/report.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { withSubflow } from '../../program/control-flow.ts';
import { partsOf, successorsOf } from '../../program/effects.ts';
import type { Instruction } from '../../program/instruction.ts';
import { concurrentStepsOf, toolsOf } from '../analysis/waiting.ts';
import type { Rule } from '../rule.ts';

/** Items that run side by side work on copies, so what they change is lost. */
export const concurrentWrite: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    for (const agent of bot.agents.values()) {
      for (const { step, loop } of concurrentStepsOf(agent)) {
        const [lost] = withSubflow(agent, step).flatMap((inner) =>
          inner.op === 'set' &&
          inner.variable !== loop.into &&
          isReadFrom(agent, loop.end + 1, inner.variable)
            ? quote(inner.variable)
            : keptBy(bot, inner),
        );
        if (lost === undefined) continue;
        report.warning({
          code: 'concurrent-write',
          message: `what this does to ${lost} is lost, since each item of the loop runs on its own copy`,
          span: step.span,
          remedy: `gather the results with "collect" and "into", or remove "concurrency" from the "for" on line ${loop.span.line}`,
        });
      }
    }
  },
};

/** Whether a step from `start` on reads the variable before it is set anew. */
function isReadFrom({ program }: Agent, start: number, variable: string): boolean {
  const reached = closure([start], (at) => {
    const step = program[at];
    const replaces = step?.op === 'set' && step.variable === variable;
    return step && !replaces ? successorsOf(step, at) : [];
  });
  return [...reached].flatMap((at) => program[at] ?? []).some((step) => reads(step, variable));
}

function reads(step: Instruction, variable: string): boolean {
  return partsOf(step).some((part) => part.kind === 'arg' && part.variable === variable);
}

/** The lasting state that a step may change, by itself or in the agents that it calls. */
function keptBy(bot: CompiledBot, step: Instruction): string[] {
  const named = (name: string): Agent[] => [bot.agents.get(name) ?? []].flat();
  const called = (each: Instruction): Agent[] => (each.op === 'callAgent' ? named(each.agent) : []);
  const agents = [
    ...closure(called(step), (agent) => [
      ...agent.program.flatMap(called),
      ...(agent.type === 'llm' ? toolsOf(agent).flatMap(named) : []),
    ]),
  ];
  const steps = [step, ...agents.flatMap(({ program }) => program)];
  const tools = [
    ...steps.flatMap((each) => (each.op === 'callTool' ? each.tool : [])),
    ...agents.flatMap(toolsOf),
  ];
  return [
    ...steps.flatMap((each) => sharedUpdate(bot, each)),
    ...tools.flatMap((name) => {
      const origin = bot.tools.get(name)?.origin;
      return origin?.kind === 'file' && origin.owner ? `the fields of ${quote(origin.owner)}` : [];
    }),
    ...agents
      .filter((agent) => keepsState(bot, agent))
      .map(({ name }) => `the state of ${quote(name)}`),
  ];
}

/** A `push`, `pop` or running total on a variable that several agents share. */
function sharedUpdate(bot: CompiledBot, step: Instruction): string[] {
  if (step.op !== 'set' || !reads(step, step.variable)) return [];
  return (bot.variables.get(step.variable)?.args.length ?? 0) > 1 ? [quote(step.variable)] : [];
}

function keepsState(bot: CompiledBot, agent: Agent): boolean {
  if (agent.type !== 'script' || agent.state === 'turn') return false;
  return bot.tools.get(agent.run)?.parameters.some(({ name }) => name === 'state') === true;
}
