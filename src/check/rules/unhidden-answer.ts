import { quote } from '../../diagnostics/report.ts';
import { effectsOf } from '../../program/effects.ts';
import type { Rule } from '../rule.ts';

/** `redact` hides only what no one asked for, so the answer to a typed `ask` is kept as it is. */
export const unhiddenAnswer: Rule = {
  needsWholeBot: true,
  check({ agents, variables, redact }, report) {
    for (const { program, args } of redact.length > 0 ? agents.values() : []) {
      for (const step of program) {
        const { key, schema, isSensitive } = variables.get(effectsOf(step).asks ?? '') ?? {};
        const kind = redact.find((each) => each === schema?.format);
        const arg = args.find(({ variable }) => variable === key);
        if (!kind || !arg || isSensitive) continue;
        report.warning({
          code: 'unhidden-answer',
          message: `"redact" lists ${quote(kind)}, but the answer to this question is kept as plain text`,
          span: step.span,
          path: [
            { span: arg.span, note: `${quote(arg.name)} has that type, and is not sensitive` },
            { span: step.span, note: '"redact" leaves a value that is asked for' },
          ],
          remedy: `give ${quote(arg.name)} "sensitive: true"; if the bot is to show it, silence this warning`,
        });
      }
    }
  },
};
