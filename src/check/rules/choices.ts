import { splitsOf } from '../../compiler/scope.ts';
import { quote, type Report } from '../../diagnostics/report.ts';
import { coerce } from '../../json/validate.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { itemSchemaOf } from '../../program/choices.ts';
import { effectsOf } from '../../program/effects.ts';
import type { Expression } from '../../program/expression.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import { constantOf, formatValue } from '../analysis/values.ts';
import type { Rule } from '../rule.ts';

/** Written choices and buttons that the user would not see as the author meant them. */
export const choices: Rule = {
  needsWholeBot: true,
  check: checkSteps,
  checkPart: checkSteps,
};

function checkSteps(bot: CompiledBot, report: Report): void {
  for (const agent of bot.agents.values()) {
    for (const step of agent.program) {
      if (step.op === 'ask') checkWrittenChoices(step, bot, report);
      const { buttons } = effectsOf(step);
      for (const button of buttons) {
        const title = constantOf(button);
        if (typeof title !== 'string' || !namesValue(title, buttons, agent, bot)) continue;
        report.warning({
          code: 'misspelt-arg',
          message: `this is one button with the title ${quote(title)}`,
          span: button.span,
          remedy: `for a button for each item, write \${${title}}`,
        });
      }
    }
  }
}

function checkWrittenChoices(
  { variable, choices }: InstructionOf<'ask'>,
  bot: CompiledBot,
  report: Report,
): void {
  if (choices?.from.kind !== 'list') return;
  const valueKey = choices.value ?? (choices.title === undefined ? 'value' : undefined);
  const seen = new Map<string, number>();
  for (const [at, item] of choices.from.items.entries()) {
    const fields = new Map(item.kind === 'object' ? item.entries : []);
    const written = valueKey === undefined ? undefined : fields.get(valueKey);
    // With neither key, or without one that is named, the choice is an error already.
    if (written && choices.title === undefined && !fields.has('title')) {
      const other = [...fields.keys()].find((key) => key !== valueKey);
      report.warning({
        code: 'faulty-choice',
        message: `choice ${at + 1} has no "title", so the user sees its value`,
        span: item.span,
        remedy: other ? `rename ${quote(other)} to "title", or add one` : 'add a "title"',
      });
    }
    const value = constantOf(written ?? item);
    if (value === undefined) continue;
    const key = JSON.stringify(coerce(value, itemSchemaOf(bot, variable)));
    const first = seen.get(key) ?? at;
    seen.set(key, first);
    if (first === at) continue;
    report.warning({
      code: 'faulty-choice',
      message: `choice ${at + 1} is never offered, since choice ${first + 1} has the value ${formatValue(value)} too`,
      span: item.span,
      remedy: 'give each choice a value of its own',
    });
  }
}

/** `rooms.result` or `rooms`, which `choices` would read as a list. An arg's name may be a real title. */
function namesValue(title: string, buttons: Expression[], agent: Agent, bot: CompiledBot): boolean {
  const [owner = '', member = ''] = splitsOf(title)[0] ?? [];
  if (bot.tools.has(owner)) return /^[\w.]+$/.test(member);
  const args = bot.agents.get(owner)?.args;
  if (args) return member === 'result' || args.some(({ name }) => name === member);
  const arg = agent.args.find(({ name }) => name === title);
  if (!arg || buttons.length > 1) return false;
  return (bot.variables.get(arg.variable)?.schema?.type ?? 'array') === 'array';
}
