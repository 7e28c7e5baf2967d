import { effectsOf } from '../../program/effects.ts';
import { concurrentStepsOf, waitingIn } from '../analysis/waiting.ts';
import type { Rule } from '../rule.ts';

const AWAITED = { message: 'the user', person: 'a person', event: 'an event' };

/** A step that waits, or leaves, in a loop whose items run side by side. */
export const concurrentLoop: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    const mayWait = waitingIn(bot, { scriptsWait: false });
    for (const agent of bot.agents.values()) {
      for (const { step, loop, start } of concurrentStepsOf(agent)) {
        const leaves =
          step.op === 'return' || (step.op === 'jump' && (step.to <= start || step.to > loop.end));
        if (!leaves && !mayWait(agent, step)) continue;
        const awaited = AWAITED[effectsOf(step).wait?.for ?? 'message'];
        report.error({
          code: 'concurrent-wait',
          message: `this ${leaves ? 'leaves' : `may wait for ${awaited} in`} a loop whose items run side by side`,
          span: step.span,
          remedy: `remove "concurrency" from the "for" on line ${loop.span.line}, or move this step out`,
        });
      }
    }
  },
};
