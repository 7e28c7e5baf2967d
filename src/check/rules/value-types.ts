import { quote, type Report } from '../../diagnostics/report.ts';
import { closest } from '../../diagnostics/suggest.ts';
import type { Json, JsonSchema } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { coerce, validationError } from '../../json/validate.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { offerFrom } from '../../program/choices.ts';
import { assignmentsOf } from '../../program/control-flow.ts';
import { effectsOf } from '../../program/effects.ts';
import type { Expression } from '../../program/expression.ts';
import type { Argument, InstructionOf } from '../../program/instruction.ts';
import { isEventStep } from '../analysis/events.ts';
import { choicesOf, describeType, mayConvert, typeOf } from '../analysis/types.ts';
import { constantOf, formatValue, mayFit } from '../analysis/values.ts';
import type { Rule } from '../rule.ts';

const WAY_OUT = /\b(?:cancel|stop|never ?mind|back|none|other|else|skip)\b/i;

/** A `set`, an argument, a button or a choice whose value is invalid for its arg's type. */
export const valueTypes: Rule = {
  needsWholeBot: true,
  check: checkValues,
  checkPart: checkValues,
};

function checkValues(bot: CompiledBot, report: Report): void {
  for (const agent of bot.agents.values()) {
    for (const step of agent.program) {
      for (const { variable, value } of assignmentsOf(step, agent, bot))
        checkAssignment(variable, bot.variables.get(variable)?.schema, value, bot, report);
      for (const { name, value } of effectsOf(step).sessionWrites ?? [])
        checkAssignment(`session.${name}`, bot.session.get(name)?.schema, value, bot, report);
      if (isEventStep(step)) checkEventArgs(step, bot, report);
      if (step.op === 'ask') checkChoices(step, bot, report);
      const schema = step.op === 'ask' && bot.variables.get(step.variable)?.schema;
      if (!schema) continue;
      for (const button of step.buttons) {
        const title = constantOf(button);
        if (title === undefined || mayAnswer(show(title), schema)) continue;
        report.warning({
          code: 'misfit-value',
          message: `a click on ${formatValue(title)} can't fill ${quote(step.name)}, which takes ${describeType(schema)}`,
          span: button.span,
          remedy: nearestChoice(title, schema) ?? 'change the button, or the type of the arg',
        });
      }
    }
  }
}

function checkEventArgs(
  { event, args }: { event: string; args: Argument[] },
  bot: CompiledBot,
  report: Report,
): void {
  const warnings = { ...report, error: report.warning };
  for (const { name, variable } of bot.agents.get(event)?.args ?? []) {
    const { value } = args.find((each) => each.name === name) ?? {};
    if (value) checkAssignment(variable, bot.variables.get(variable)?.schema, value, bot, warnings);
  }
}

function checkAssignment(
  variable: string,
  schema: JsonSchema | undefined,
  value: Expression,
  bot: CompiledBot,
  report: Report,
): void {
  if (!schema) return;
  const [constant, type] = [constantOf(value), typeOf(value, bot)];
  const remedy = 'give it a value that fits, or change its type';
  if (type && !mayConvert(type, schema)) {
    const message = `${quote(variable)} takes ${describeType(schema)}, and this is ${describeType(type)}`;
    report.warning({ code: 'misfit-value', message, span: value.span, remedy });
  }
  if (constant === undefined || constant === null) return;
  const reason = validationError(coerce(constant, schema), schema);
  if (reason === undefined) return;
  report.error({
    code: 'misfit-value',
    message: `${formatValue(constant)} does not fit ${quote(variable)}: it ${reason}`,
    span: value.span,
    remedy: nearestChoice(constant, schema) ?? remedy,
  });
}

function checkChoices(
  { variable, choices }: InstructionOf<'ask'>,
  bot: CompiledBot,
  report: Report,
): void {
  if (!choices) return;
  const { span } = choices.from;
  const [items, type] = [constantOf(choices.from), typeOf(choices.from, bot)];
  if (type && !mayConvert(type, { type: 'array' })) {
    const message = `"choices" takes a list, and this is ${describeType(type)}`;
    report.error({ code: 'misfit-value', message, span, remedy: 'name a list, or write one' });
  }
  const offer = items === undefined ? undefined : offerFrom(bot, variable, choices, items);
  if (offer?.choices.length !== 0) return;
  report.error({
    code: 'misfit-value',
    message: offer.error ?? 'there are no choices, so this is never asked',
    span,
    remedy: `write a list of values that fit ${quote(variable)}, or of {title, value}`,
  });
}

/** A title is read as a message is, so "Large (16 oz)", "$20" and "Tomorrow" are all answers. */
function mayAnswer(title: string, schema: JsonSchema): boolean {
  if (mayFit(title, schema) || WAY_OUT.test(title)) return true;
  if (schema.type === 'number' || schema.type === 'integer') {
    const numeral = /^\p{Sc}?(\d+(?:\.\d\d?)?)$/u.exec(title.trim())?.[1];
    return numeral === undefined || mayFit(numeral, schema);
  }
  const choices = schema.type === 'string' && schema.format === undefined && choicesOf(schema);
  const fold = (text: string): string => text.toLowerCase().replace(/[\s_-]+/g, ' ');
  return !choices || choices.some((choice) => fold(title).includes(fold(show(choice))));
}

function nearestChoice(value: Json, schema: JsonSchema): string | undefined {
  const meant = closest(show(value), (choicesOf(schema) ?? []).map(show));
  return meant && `did you mean ${quote(meant.name)}?`;
}
