import { listed, quote, type Report } from '../../diagnostics/report.ts';
import type { Json } from '../../json/json.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { toolsOf } from '../../program/control-flow.ts';
import { hasWrittenSteps } from '../../program/effects.ts';
import { parseTime, requiredArgsOf } from '../../program/events.ts';
import type { Expression } from '../../program/expression.ts';
import { isSensitive } from '../../program/hidden.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import { agentsFrom, handlersOf, stepsFor } from '../analysis/events.ts';
import { describeType, mayConvert, typeOf } from '../analysis/types.ts';
import { constantOf, formatValue } from '../analysis/values.ts';
import type { Rule } from '../rule.ts';

/** A `schedule` that is sure to fail, and events and an `escalation` that lead to nothing. */
export const events: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    for (const agent of bot.agents.values()) {
      for (const step of agent.program) {
        if (step.op === 'schedule') checkSchedule(step, bot, report);
        if (step.op === 'unschedule') checkUnschedule(step, bot, report);
        if ('within' in step) checkLength(step.within, bot, report);
      }
      if (agent.type === 'llm') checkLength(agent.escalate?.within, bot, report);
    }
    for (const handler of handlersOf(bot)) checkHandler(handler, bot, report);
    checkEscalation(bot, report);
  },
};

function checkSchedule(step: InstructionOf<'schedule'>, bot: CompiledBot, report: Report): void {
  const { event, args, at, after, before, span } = step;
  const handler = bot.agents.get(event);
  const missing = (handler ? requiredArgsOf(bot, handler) : [])
    .filter(({ name }) => !args.some((given) => given.name === name))
    .map(({ name }) => quote(name));
  if (missing.length > 0) {
    report.warning({
      code: 'missing-argument',
      message: `${quote(event)} needs ${listed(missing, 'and')}, so this step fails`,
      span,
      remedy: `add ${listed(missing, 'and')} under "args", or give the event's arg a default`,
    });
  }
  for (const { name, variable } of handler?.args ?? []) {
    const given = isSensitive(bot, variable) && args.find((each) => each.name === name);
    if (!given) continue;
    report.warning({
      code: 'misfit-value',
      message: `an event can't bring ${quote(name)}, which is sensitive, so this step fails`,
      span: given.span,
      remedy: `remove it, and put "ask: ${name}" in the steps of ${quote(event)}`,
    });
  }
  checkLength(after ?? before, bot, report);
  if (!at) return;
  const [constant, type] = [constantOf(at), typeOf(at, bot)];
  const mayBeTime = (format: string): boolean =>
    !type || mayConvert(type, { type: 'string', format });
  const isWrong =
    constant === undefined
      ? !mayBeTime('date') && !mayBeTime('date-time')
      : parseTime(constant) === undefined;
  if (!isWrong && !isNumber(type?.type)) return;
  report.warning({
    code: 'misfit-value',
    message: `"at" takes a date and time, and this is ${type ? describeType(type) : formatValue(constant ?? null)}`,
    span: at.span,
    remedy:
      'name an arg of type "date" or "date-time", write one as in "2030-01-31 09:00", or use "after"',
  });
}

/** The compiler has tested a length of time that is written out. */
function checkLength(length: Expression | undefined, bot: CompiledBot, report: Report): void {
  const type = length && typeOf(length, bot);
  if (!length || !type) return;
  if (mayConvert(type, { type: 'string', format: 'duration' }) && !isNumber(type.type)) return;
  report.warning({
    code: 'misfit-value',
    message: `this is ${describeType(type)}, and no length of time`,
    span: length.span,
    remedy: 'name an arg of type "duration", or add the unit, as in "${minutes}m"',
  });
}

/** A number converts to text, but never to a time. */
function isNumber(type: Json | undefined): boolean {
  return type === 'number' || type === 'integer';
}

function checkUnschedule(
  { event, span }: InstructionOf<'unschedule'>,
  bot: CompiledBot,
  report: Report,
): void {
  if (stepsFor(bot, 'schedule', event).length > 0) return;
  report.warning({
    code: 'idle-event',
    message: `no step schedules ${quote(event)}, so this has nothing to drop`,
    span,
    remedy: 'name the event that a "schedule" names, or remove this step',
  });
}

function checkHandler(handler: Agent, bot: CompiledBot, report: Report): void {
  const { name, span } = handler;
  if (hasWrittenSteps(handler) || stepsFor(bot, 'awaitEvent', name).length > 0) return;
  report.warning({
    code: 'idle-event',
    message: `${quote(name)} has no steps and no step waits for it, so nothing happens when it comes`,
    span,
    remedy: `give it "steps", or put "wait: ${name}" in a flow`,
  });
}

/** An agent that calls a tool or says something may open a ticket, or give a phone number. */
function checkEscalation(bot: CompiledBot, report: Report): void {
  if (!bot.escalation) return;
  const { agent: name, span } = bot.escalation;
  const mayHelp = (agent: Agent): boolean =>
    agent.program.some(({ op }) => op === 'escalate' || op === 'callTool' || op === 'say') ||
    agent.type === 'kb' ||
    toolsOf(agent).length > 0 ||
    (agent.type === 'llm' && agent.escalate !== undefined);
  if (agentsFrom([name], bot).some(mayHelp)) return;
  report.warning({
    code: 'no-person',
    message: `${quote(name)} is for users who need a person, but can't reach one`,
    span,
    remedy:
      bot.agents.get(name)?.type === 'llm'
        ? 'add "escalate" to its "uses"; if its prompt says how to reach one, silence this warning'
        : 'add an "escalate" step, or say how to reach a person',
  });
}
