import { quote, type Problem } from '../../diagnostics/report.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { withSubflow } from '../../program/control-flow.ts';
import { effectsOf } from '../../program/effects.ts';
import type { Instruction, InstructionOf } from '../../program/instruction.ts';
import type { Rule } from '../rule.ts';

type Waiting = InstructionOf<'escalate' | 'awaitEvent'>;

/** A wait for a person that has no end, or a time limit and its test, one without the other. */
export const timeLimits: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    for (const agent of bot.agents.values()) {
      if (agent.type === 'llm' && agent.escalate && !agent.escalate.within) {
        report.warning({
          code: 'no-time-limit',
          message: WAITS_FOR_EVER,
          span: agent.escalate.span,
          remedy: 'write "escalate: { within: 5m }", and the model is told if no one came',
        });
      }
      const waits = agent.program.filter(
        (step) => step.op === 'escalate' || step.op === 'awaitEvent',
      );
      for (const step of waits) {
        const problem = step.within ? unhandled(step, agent, bot) : unlimited(step, waits);
        if (problem) report.warning(problem);
      }
    }
  },
};

const WAITS_FOR_EVER = 'if no one comes, the bot stays silent for ever';

function unlimited(step: Waiting, waits: Waiting[]): Problem | undefined {
  const { span, tested, result } = step;
  if (step.op === 'escalate') {
    const remedy = `add "within: 5m"${tested ? '' : ', and test "escalate.error" in the next step'}`;
    const message = tested
      ? `${WAITS_FOR_EVER}, and "escalate.error" is never set`
      : WAITS_FOR_EVER;
    return { code: 'no-time-limit', message, span, remedy };
  }
  // The test may be there for another branch's `wait`.
  if (!tested || waits.some((other) => other.result === result && other.within)) return undefined;
  return {
    code: 'no-time-limit',
    message: `a later step tests whether ${quote(step.event)} came, but this waits until it does`,
    span,
    remedy: 'add a time limit, as in "within: 1h", or remove the test',
  };
}

function unhandled(step: Waiting, agent: Agent, bot: CompiledBot): Problem | undefined {
  if (step.tested || isTestedByCaller(step, agent, bot)) return undefined;
  const [outcome, name] =
    step.op === 'escalate'
      ? ['no one came', 'escalate']
      : [`${quote(step.event)} did not come`, step.event];
  return {
    code: 'unhandled-timeout',
    message: `no step handles that ${outcome} in time, so ${quote(agent.name)} then apologises and ends`,
    span: step.span,
    remedy: `add "if: ${name}.error" after this step, and tell the user what happens next`,
  };
}

/** A failure that no step tests ends the subflow or the agent, and its caller may test that. */
function isTestedByCaller(step: Instruction, agent: Agent, { agents }: CompiledBot): boolean {
  return [...agents.values()].some((caller) =>
    caller.program.some((each) => {
      const { call } = effectsOf(each);
      if (!call?.tested) return false;
      if (call.kind === 'agent') return call.name === agent.name;
      return call.kind === 'subflow' && withSubflow(caller, each).includes(step);
    }),
  );
}
