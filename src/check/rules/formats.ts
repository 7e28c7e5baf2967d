import { quote, type Report } from '../../diagnostics/report.ts';
import type { JsonSchema } from '../../json/json.ts';
import { format } from '../../language/formats.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { effectsOf, workOf } from '../../program/effects.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import { describeType, FORMAT_TYPES, mayConvert, typeOf } from '../analysis/types.ts';
import { constantOf, formatValue } from '../analysis/values.ts';
import type { Rule } from '../rule.ts';

/** A format that is given a value of another type or currency, or the `title` of an arg that has no choices. */
export const formats: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    const agents = [...bot.agents.values()];
    const steps = agents.flatMap(({ program }) => program.map(effectsOf));
    const picked = new Set(steps.map(({ asks, choices }) => choices && asks));
    for (const part of agents.flatMap(expressionsOf).flatMap(flatten)) {
      if (part.kind === 'format') checkFormat(part, bot, report);
      if (part.kind === 'format' && part.name === 'money') checkCurrency(part.args, bot, report);
      if (part.kind !== 'title' || picked.has(part.arg.variable)) continue;
      report.warning({
        code: 'misfit-value',
        message: `${quote(part.arg.variable)} has no title, since no "ask" for it has "choices"`,
        span: part.span,
        remedy: 'write the name of the arg alone',
      });
    }
  },
};

function checkFormat(
  { name, args: [value] }: Extract<Expression, { kind: 'format' }>,
  bot: CompiledBot,
  report: Report,
): void {
  if (!value) return;
  const [constant = null, type] = [constantOf(value), typeOf(value, bot)];
  const wanted = FORMAT_TYPES[name];
  const isWrongConstant = constant !== null && format(name, [constant], bot) === undefined;
  if (!isWrongConstant && (!type || mayTake(wanted, type))) return;
  const found = type ? describeType(type) : formatValue(constant);
  report.warning({
    code: 'misfit-value',
    message: `${quote(name)} takes ${wanted.format ? `a ${name}` : describeType(wanted)}, and this is ${found}`,
    span: value.span,
    remedy: 'give it a value of that type, or show this one as it is',
  });
}

function checkCurrency([amount, currency]: Expression[], bot: CompiledBot, report: Report): void {
  if (amount?.kind !== 'arg' || !currency) return;
  const [declared, given] = [typeOf(amount, bot)?.currency, constantOf(currency)];
  if (typeof declared !== 'string' || typeof given !== 'string') return;
  if (given.toUpperCase() === declared) return;
  report.warning({
    code: 'misfit-value',
    message: `${quote(amount.variable)} is in ${declared}, and this shows the same number as ${given}`,
    span: currency.span,
    remedy: `leave the currency out, and "money" takes ${declared}`,
  });
}

/** A number converts to text, but never to a date, so the test goes both ways. */
function mayTake(wanted: JsonSchema, type: JsonSchema): boolean {
  if (type.format === 'date-time') return wanted.format !== undefined;
  return mayConvert(type, wanted) && mayConvert(wanted, type);
}

function expressionsOf(agent: Agent): Expression[] {
  const { prompt, uses } = workOf(agent);
  const fallback =
    'fallback' in agent && agent.fallback?.kind === 'text' ? [agent.fallback.text] : [];
  return [
    ...agent.program.flatMap((step) => effectsOf(step).expressions),
    ...[prompt, ...uses.map(({ confirm }) => confirm)].filter((each) => each !== undefined),
    ...fallback,
  ];
}
