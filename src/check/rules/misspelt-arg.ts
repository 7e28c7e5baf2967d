import { quote, type Report } from '../../diagnostics/report.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import type { Instruction } from '../../program/instruction.ts';
import { isEventStep } from '../analysis/events.ts';
import { constantOf, nameMeantBy } from '../analysis/values.ts';
import type { Rule } from '../rule.ts';

/** A place where an unquoted word is taken as text. */
interface WordUse {
  value: Expression;
  /** The variable that it is given to, or compared with. */
  variable?: string;
  parameter?: string;
  /** It is compared with a constant, which makes no sense for text. */
  isAgainstConstant?: boolean;
}

/** A bare word, which is text, where an arg was most likely meant. */
export const misspeltArg: Rule = {
  needsWholeBot: true,
  check: checkWords,
  checkPart: checkWords,
};

function checkWords(bot: CompiledBot, report: Report): void {
  for (const agent of bot.agents.values()) {
    const uses = agent.program.flatMap(usesIn);
    const counts = new Map<string, number>();
    for (const use of uses) counts.set(keyOf(use), (counts.get(keyOf(use)) ?? 0) + 1);

    for (const use of uses) {
      const { value, variable, parameter, isAgainstConstant: isPointless } = use;
      if (value.kind !== 'word') continue;
      const { text, span } = value;
      const meant = nameMeantBy(value, agent, bot);
      const message = `${quote(text)} names no arg of ${quote(agent.name)}, so it is taken as text`;
      const orText = 'If the text is meant, put it in quotes';
      // A word that is used twice with one arg is one of that arg's values.
      const isValue = variable !== undefined && (counts.get(keyOf(use)) ?? 0) > 1;
      if (
        meant &&
        (isPointless || (meant.sure && !isValue && isLikelyTypo(use, meant.name, agent)))
      ) {
        report.warning({
          code: 'misspelt-arg',
          message,
          span,
          remedy: `did you mean ${quote(meant.name)}? ${orText}`,
          ...(isPointless && meant.sure && { fix: { span, text: meant.name } }),
        });
      } else if (text === parameter) {
        const remedy = `add it to "args", or write "AGENT.${text}" for another agent's. ${orText}`;
        report.warning({ code: 'misspelt-arg', message, span, remedy });
      }
    }
  }
}

function keyOf({ value, variable }: WordUse): string {
  return JSON.stringify([variable, constantOf(value)]);
}

/** Short words resemble each other by chance, and `Email` beside an arg `email` is a title. */
function isLikelyTypo(
  { value, variable, parameter }: WordUse,
  name: string,
  agent: Agent,
): boolean {
  if (value.kind !== 'word') return false;
  if (name === parameter) return true;
  const isItself = agent.args.some((arg) => arg.name === name && arg.variable === variable);
  const isTitle = /^\p{Lu}/u.test(value.text) && !/^\p{Lu}/u.test(name);
  return name.length > 4 && !isItself && !isTitle;
}

function usesIn(step: Instruction): WordUse[] {
  const { writes, call, condition, wait } = effectsOf(step);
  const against = (value: Expression, other: Expression): WordUse => ({
    value,
    ...(other.kind === 'arg' && { variable: other.variable }),
    isAgainstConstant: constantOf(other) !== undefined,
  });
  // The rule `idle-until` covers a misspelt name in the test of an answer.
  const parts = condition && !wait ? flatten(condition) : [];
  const args = isEventStep(step) ? step.args : (call?.args ?? []);
  return [
    ...writes.filter((write) => write.kind === 'value'),
    ...args.map(({ name, value }) => ({ value, parameter: name })),
    ...parts.flatMap((part) =>
      part.kind === 'binary'
        ? [against(part.left, part.right), against(part.right, part.left)]
        : [],
    ),
  ];
}
