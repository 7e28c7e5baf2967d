import type { CompiledBot } from '../../spec/bot.ts';
import { flatten, type Expression } from '../../spec/expression.ts';
import { quote, type Report } from '../../spec/report.ts';
import type { Rule } from '../rule.ts';

/** An `until` that no answer can change, or a `retry` that is never said. */
export const oddAsk: Rule = { needsWholeBot: true, check: checkAsks, checkPart: checkAsks };

function checkAsks(bot: CompiledBot, report: Report): void {
  for (const { program } of bot.agents.values()) {
    for (const { name, variable, until, retry, tries } of program.filter(
      (step) => step.op === 'ask',
    )) {
      const readsAnswer = (part: Expression): boolean =>
        part.kind === 'arg'
          ? part.variable === variable
          : ['input', 'claims', 'clicks'].includes(part.kind);
      if (until && !flatten(until).some(readsAnswer)) {
        report.warning({
          code: 'idle-until',
          message: `this does not read ${quote(name)}, so another value for it changes nothing`,
          span: until.span,
          remedy: `test ${quote(name)} here, or move the condition to an "if"`,
        });
      }
      if (retry && tries === 1) {
        report.warning({
          code: 'ignored-key',
          message: 'with "tries: 1" there is no second try for "retry" to ask for',
          span: retry.span,
          remedy: 'allow more tries, or remove "retry"',
        });
      }
    }
  }
}
