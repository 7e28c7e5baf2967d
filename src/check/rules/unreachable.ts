import { quote, type Report } from '../../diagnostics/report.ts';
import { interruptersOf, type Agent } from '../../program/bot.ts';
import { reachable } from '../../program/control-flow.ts';
import type { Instruction } from '../../program/instruction.ts';
import { guardrailsOf } from '../../program/trust.ts';
import { agentsFrom } from '../analysis/events.ts';
import type { Rule } from '../rule.ts';

/** An agent or a step that no conversation can get to. */
export const unreachable: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    const judges = guardrailsOf(bot).map(({ name }) => name);
    // A call in a dead step counts, since that step has its own warning.
    const used = new Set(agentsFrom([bot.start, ...judges, ...interruptersOf(bot)], bot));
    for (const agent of bot.agents.values()) {
      reportDeadSteps(agent, report);
      if (used.has(agent)) continue;
      report.warning({
        code: 'unreachable-agent',
        message: `no conversation can get from ${quote(bot.start)} to ${quote(agent.name)}`,
        span: agent.span,
        remedy: 'add it to the "contains" of an ensemble, call it from a step, or remove it',
      });
    }
  },
  checkPart(bot, report) {
    for (const agent of bot.agents.values()) reportDeadSteps(agent, report);
  },
};

/** One warning for each run of unreachable steps, at its first step. */
function reportDeadSteps(agent: Agent, report: Report): void {
  const live = reachable(agent, [0]);
  let before: Instruction | undefined;
  let isTold = false;
  for (const [index, step] of agent.program.entries()) {
    const opensSubflow = before?.implied === true && before.op !== 'jump';
    if (live.has(index) || (opensSubflow && isTold && !isTarget(agent, index))) isTold = false;
    if (!live.has(index) && !step.implied && !isTold) {
      isTold = true;
      report.warning({
        code: 'unreachable-step',
        span: step.span,
        ...explain(before, opensSubflow),
      });
    }
    before = step;
  }
}

function isTarget({ program }: Agent, index: number): boolean {
  return program.some((step) => 'to' in step && step.to === index);
}

function explain(
  before: Instruction | undefined,
  opensSubflow: boolean,
): { message: string; remedy: string } {
  if (opensSubflow) {
    return {
      message: 'no step that can run leads to this subflow',
      remedy: 'go to it with "call" or "next", or remove it',
    };
  }
  const cause =
    !before || before.implied || (before.op !== 'jump' && before.op !== 'return')
      ? 'every branch before it leaves'
      : `the "${before.op === 'jump' ? 'next' : 'return'}" on line ${before.span.line} always leaves`;
  return {
    message: `this step can never run: ${cause}`,
    remedy: 'move it before the step that leaves, give it a label to go to, or remove it',
  };
}
