import { quote, type Report } from '../../diagnostics/report.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { variablesSetBy } from '../../program/effects.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import type { Rule } from '../rule.ts';

/** An `until` that no answer can change, or a question that a default always answers. */
export const ineffectiveAsk: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    checkUntils(bot, report);
    const steps = [...bot.agents.values()].flatMap(({ program }) => program);
    const changed = new Set(variablesSetBy(steps));
    for (const { name, variable, until, span } of asksIn(bot)) {
      const hasDefault = bot.variables.get(variable)?.schema?.default !== undefined;
      if (!hasDefault || until || changed.has(variable)) continue;
      report.warning({
        code: 'skipped-ask',
        message: `this is never asked, since ${quote(name)} has a default`,
        span,
        remedy: 'remove the "default" to ask, or this step to go by the default',
      });
    }
  },
  checkPart: checkUntils,
};

function checkUntils(bot: CompiledBot, report: Report): void {
  for (const { name, variable, until } of asksIn(bot)) {
    const readsAnswer = (part: Expression): boolean =>
      part.kind === 'arg'
        ? part.variable === variable
        : ['input', 'claims', 'clicks'].includes(part.kind);
    if (!until || flatten(until).some(readsAnswer)) continue;
    report.warning({
      code: 'idle-until',
      message: `this does not read ${quote(name)}, so another value for it changes nothing`,
      span: until.span,
      remedy: `test ${quote(name)} here, or move the condition to an "if"`,
    });
  }
}

function asksIn({ agents }: CompiledBot): InstructionOf<'ask'>[] {
  return [...agents.values()].flatMap(({ program }) => program.filter((step) => step.op === 'ask'));
}
