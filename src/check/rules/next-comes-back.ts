import { quote } from '../../diagnostics/report.ts';
import type { Rule } from '../rule.ts';

/** `next` reads as a jump, and turns into one as soon as the steps after it are removed. */
export const nextComesBack: Rule = {
  needsWholeBot: false,
  check({ agents }, report) {
    for (const step of [...agents.values()].flatMap(({ program }) => program)) {
      if (step.op !== 'callSubflow' || !step.nextKey) continue;
      report.warning({
        code: 'next-comes-back',
        message: `this "next" comes back from ${quote(step.subflow)}, only because steps follow it`,
        span: step.span,
        remedy: `write "call: ${step.subflow}"`,
        fix: { span: step.nextKey, text: 'call' },
      });
    }
  },
};
