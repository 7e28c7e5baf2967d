import { closure } from '../../collections.ts';
import { delegatesOf } from '../../program/bot.ts';
import { calleesOf, effectsOf, partsOf, successorsOf } from '../../program/effects.ts';
import type { Instruction } from '../../program/instruction.ts';
import { waitingIn } from '../analysis/waiting.ts';
import type { Rule } from '../rule.ts';

/** A test of what the user claims or clicks, where no message can have come yet. */
export const earlyClaims: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    const mayWait = waitingIn(bot);
    const agents = [...bot.agents.values()];
    const startOf = (name: string): Instruction[] =>
      bot.agents.get(name)?.program.slice(0, 1) ?? [];
    const following = new Map(
      agents.flatMap(({ program }) =>
        program.map((step, index) => [
          step,
          successorsOf(step, index).flatMap((to) => program[to] ?? []),
        ]),
      ),
    );
    const onFrom = (starts: Instruction[]): Set<Instruction> =>
      closure(starts, (step) => [
        ...(following.get(step) ?? []),
        ...calleesOf([step], 'agent').flatMap(startOf),
      ]);

    const afterMessage = onFrom(
      agents.flatMap((agent) => [
        ...delegatesOf(agent).flatMap(startOf),
        ...(agent.name === bot.escalation?.agent ? startOf(agent.name) : []),
        // Only the step after a call, since what is called has not waited yet.
        ...agent.program.filter((_, at) => {
          const before = agent.program[at - 1];
          return (
            before !== undefined && following.get(before)?.length !== 0 && mayWait(agent, before)
          );
        }),
      ]),
    );
    // A handler is not given the user's last message.
    for (const step of onFrom([bot.start, ...bot.events].flatMap(startOf))) {
      const test = partsOf(step).find(({ kind }) => kind === 'claims' || kind === 'clicks');
      if (!test || effectsOf(step).wait || afterMessage.has(step)) continue;
      report.warning({
        code: 'early-claims',
        message: `this tests what the user ${test.kind} before the bot has waited for any message`,
        span: test.span,
        remedy: 'put a "user" step before it',
      });
    }
  },
};
