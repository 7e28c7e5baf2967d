import { concurrentStepsOf, waitingIn } from '../analysis/waiting.ts';
import type { Rule } from '../rule.ts';

/** A step that waits for the user, or leaves, in a loop whose items run side by side. */
export const concurrentLoop: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    const mayWait = waitingIn(bot, { scriptsWait: false });
    for (const agent of bot.agents.values()) {
      for (const { step, loop, start } of concurrentStepsOf(agent)) {
        const leaves =
          step.op === 'return' || (step.op === 'jump' && (step.to <= start || step.to > loop.end));
        if (!leaves && !mayWait(agent, step)) continue;
        report.error({
          code: 'concurrent-wait',
          message: `this ${leaves ? 'leaves' : 'may wait for the user in'} a loop whose items run side by side`,
          span: step.span,
          remedy: `remove "concurrency" from the "for" on line ${loop.span.line}, or move this step out`,
        });
      }
    }
  },
};
