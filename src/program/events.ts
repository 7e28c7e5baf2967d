import { memo } from '../collections.ts';
import { listed, quote } from '../diagnostics/report.ts';
import { closest } from '../diagnostics/suggest.ts';
import { own, type Json, type JsonObject } from '../json/json.ts';
import { show } from '../json/show.ts';
import { coerce, validationError } from '../json/validate.ts';
import { agentNamed, type Agent, type Arg, type CompiledBot } from './bot.ts';
import { effectsOf } from './effects.ts';

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T\s](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)\s?(Z|[+-]\d\d:\d\d)?)?$/;
/** For a date without a time. No one wants a reminder at midnight. */
const MORNING = '09:00';

/** The `at` of a `schedule`. A time that has no offset is read as UTC. */
export function parseTime(value: Json): { instant: number; hasOffset: boolean } | undefined {
  const [, day = '', time = MORNING, offset] = TIME.exec(show(value)) ?? [];
  const instant = Date.parse(`${day}T${time.replace(/^\d:/, '0$&')}${offset ?? 'Z'}`);
  // `Date` takes 30 February for a day in March.
  if (Number.isNaN(instant) || !new Date(day).toISOString().startsWith(day)) return undefined;
  return { instant, hasOffset: offset !== undefined };
}

/** The queues that a bot escalates to. */
export function queuesOf({ agents }: CompiledBot): string[] {
  const queues = [...agents.values()].flatMap((agent) => [
    ...agent.program.flatMap((step) => (step.op === 'escalate' ? step.queue : [])),
    ...(agent.type === 'llm' && agent.escalate ? [agent.escalate.queue] : []),
  ]);
  return [...new Set(queues)];
}

/** It asks for a person, or takes events. */
export const hasDesk = memo(
  (bot: CompiledBot): boolean => bot.events.length > 0 || queuesOf(bot).length > 0,
);

/** The args that an event must bring: those that have no default, and that no step of its own fills. */
export function requiredArgsOf({ variables }: CompiledBot, handler: Agent): Arg[] {
  const filled = handler.program
    .map(effectsOf)
    .flatMap(({ asks, writes }) => [asks, ...writes.map(({ variable }) => variable)]);
  return handler.args.filter(
    ({ variable }) =>
      !filled.includes(variable) && variables.get(variable)?.schema?.default === undefined,
  );
}

/** An event's args, converted to their types and with their defaults, or what is wrong with it. */
export function parseEvent(
  bot: CompiledBot,
  name: string,
  given: JsonObject,
): { args: JsonObject } | { error: string } {
  if (!bot.events.includes(name))
    return { error: `The bot has no event ${quote(name)}. ${remedyFor(name, bot.events)}` };
  const handler = agentNamed(bot, name);
  const names = handler.args.map((arg) => arg.name);
  const fault = (text: string): { error: string } => ({
    error: `The event ${quote(name)} ${text}`,
  });
  const unknown = Object.keys(given).find((each) => !names.includes(each));
  if (unknown !== undefined)
    return fault(`has no arg ${quote(unknown)}. ${remedyFor(unknown, names)}`);
  const missing = requiredArgsOf(bot, handler).find(
    (arg) => (own(given, arg.name) ?? null) === null,
  );
  if (missing) return fault(`needs the arg ${quote(missing.name)}.`);

  const args: JsonObject = {};
  for (const arg of handler.args) {
    const { schema, isSensitive } = bot.variables.get(arg.variable) ?? {};
    const value = coerce(own(given, arg.name) ?? schema?.default ?? null, schema);
    // An event is stored as it came.
    if (isSensitive && value !== null)
      return fault(`can't bring ${quote(arg.name)}, which is sensitive. Ask for it in its steps.`);
    const error = schema && value !== null ? validationError(value, schema) : undefined;
    if (error !== undefined) return fault(`has a wrong ${quote(arg.name)}: it ${error}.`);
    args[arg.name] = value;
  }
  return { args };
}

function remedyFor(name: string, known: string[]): string {
  const meant = closest(name, known)?.name;
  return meant === undefined
    ? `It has ${listed(known.map(quote), 'and') || 'none'}.`
    : `Did you mean ${quote(meant)}?`;
}
