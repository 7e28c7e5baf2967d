import { closure } from '../../collections.ts';
import { quote } from '../../diagnostics/report.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { toolsOf, withSubflow } from '../../program/control-flow.ts';
import {
  calleesOf,
  effectsOf,
  successorsOf,
  variablesReadBy,
  variablesSetBy,
} from '../../program/effects.ts';
import type { Instruction } from '../../program/instruction.ts';
import { concurrentStepsOf } from '../analysis/waiting.ts';
import type { Rule } from '../rule.ts';

/** Items that run side by side work on copies, so what they change is lost. */
export const concurrentWrite: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    for (const agent of bot.agents.values()) {
      for (const { step, loop } of concurrentStepsOf(agent)) {
        if (withSubflow(agent, step).some((inner) => changesSchedule(bot, inner))) {
          report.warning({
            code: 'concurrent-write',
            message:
              "this fails, since a loop whose items run side by side can't schedule or unschedule an event",
            span: step.span,
            remedy: `move it to a loop of its own, or remove "concurrency" from the "for" on line ${loop.span.line}`,
          });
          continue;
        }
        const [lost] = withSubflow(agent, step).flatMap((inner) => [
          ...variablesSetBy([inner])
            .filter(
              (variable) => variable !== loop.into && isReadFrom(agent, loop.end + 1, variable),
            )
            .map(quote),
          ...stateChangedBy(bot, inner),
        ]);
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
    return step && !variablesSetBy([step]).includes(variable) ? successorsOf(step, at) : [];
  });
  const steps = [...reached].flatMap((at) => program[at] ?? []);
  return steps.flatMap(variablesReadBy).includes(variable);
}

function agentsCalledBy(bot: CompiledBot, step: Instruction): Agent[] {
  const named = (name: string): Agent[] => [bot.agents.get(name) ?? []].flat();
  const called = (steps: Instruction[]): Agent[] => calleesOf(steps, 'agent').flatMap(named);
  return [
    ...closure(called([step]), (agent) => [
      ...called(agent.program),
      ...(agent.type === 'llm' ? toolsOf(agent).flatMap(named) : []),
    ]),
  ];
}

function changesSchedule(bot: CompiledBot, step: Instruction): boolean {
  const steps = [step, ...agentsCalledBy(bot, step).flatMap(({ program }) => program)];
  return steps.some(({ op }) => op === 'schedule' || op === 'unschedule');
}

/** The lasting state that a step may change, by itself or in the agents that it calls. */
function stateChangedBy(bot: CompiledBot, step: Instruction): string[] {
  const agents = agentsCalledBy(bot, step);
  const steps = [step, ...agents.flatMap(({ program }) => program)];
  const tools = [...calleesOf(steps, 'tool'), ...agents.flatMap(toolsOf)];
  return [
    ...steps.flatMap((each) => sharedUpdate(bot, each)),
    ...steps
      .flatMap((each) => effectsOf(each).sessionWrites ?? [])
      .map(({ name }) => quote(`session.${name}`)),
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
  return variablesSetBy([step])
    .filter((variable) => variablesReadBy(step).includes(variable))
    .filter((variable) => (bot.variables.get(variable)?.args.length ?? 0) > 1)
    .map(quote);
}

function keepsState(bot: CompiledBot, agent: Agent): boolean {
  if (agent.type !== 'script' || agent.state === 'turn') return false;
  return bot.tools.get(agent.run)?.parameters.some(({ name }) => name === 'state') === true;
}
