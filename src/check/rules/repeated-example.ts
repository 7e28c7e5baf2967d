import { quote, type Report } from '../../diagnostics/report.ts';
import { languageOf } from '../../language/packs.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import type { Instruction } from '../../program/instruction.ts';
import type { Rule } from '../rule.ts';

/** An example of a claim that an earlier branch always takes. */
export const repeatedExample: Rule = {
  needsWholeBot: true,
  check: checkExamples,
  checkPart: checkExamples,
};

function checkExamples(bot: CompiledBot, report: Report): void {
  const { normalize } = languageOf(bot.locale);
  for (const { program } of bot.agents.values()) {
    /** For each `else if`, the examples that branches before it take, with their lines. */
    const takenBefore = new Map<number, Map<string, number>>();
    for (const [index, step] of program.entries()) {
      if (step.op !== 'branch') continue;
      const taken = takenBefore.get(index) ?? new Map<string, number>();
      for (const part of flatten(step.condition)) {
        const example = examplesOf(part).find((each) => taken.has(normalize(each)));
        if (example === undefined) continue;
        report.warning({
          code: 'repeated-example',
          message: `${quote(example)} is an example of the branch on line ${taken.get(normalize(example)) ?? 0} too, which always takes it`,
          span: part.span,
          remedy: 'keep it on one of the two branches',
        });
      }
      const sufficient = step.tries === undefined ? alternativesOf(step.condition) : [];
      for (const example of sufficient.flatMap(examplesOf)) {
        taken.set(normalize(example), step.span.line);
      }
      if (leaves(program[step.otherwise - 1])) takenBefore.set(step.otherwise, taken);
    }
  }
}

/** The parts of a condition of which each alone makes it hold. */
function alternativesOf(condition: Expression): Expression[] {
  return condition.kind === 'binary' && condition.operator === 'or'
    ? [condition.left, condition.right].flatMap(alternativesOf)
    : [condition];
}

function examplesOf(part: Expression): string[] {
  return part.kind === 'claims' ? part.claim.examples : [];
}

/** Whether a branch that ends with this step skips the test that follows it. */
function leaves(last: Instruction | undefined): boolean {
  return last?.op === 'return' || (last?.op === 'jump' && last.tries === undefined);
}
