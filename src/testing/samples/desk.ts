import { dueAt } from '../../engine/alarms.ts';
import { evaluate } from '../../engine/evaluate.ts';
import { placeOf } from '../../engine/place.ts';
import type { State } from '../../engine/state.ts';
import type { JsonObject } from '../../json/json.ts';
import { agentNamed, instructionAt, type Arg, type CompiledBot } from '../../program/bot.ts';
import { parseEvent, requiredArgsOf } from '../../program/events.ts';
import type { Move } from '../format/test.ts';

/* The moves of the staff, the host and the clock, for generated tests and simulations. */

export const PERSON_WRITES: Move = { kind: 'person', text: 'Hello, how can I help?' };

/** The bot waits for a person or an event, so no words of the user's lead on. */
export function waitsForOthers({ escalation, stack }: State): boolean {
  return escalation !== undefined || stack.at(-1)?.wait?.for === 'event';
}

/** A wait up to the next timer, limit or reminder, if there is one. */
export function untilDue(state: State, now: number): Move[] {
  const due = dueAt(state);
  if (due === undefined) return [];
  return [{ kind: 'wait', seconds: Math.max(Math.ceil((due - now) / 1000), 1) }];
}

/** The event that the running flow waits for, with the values that it must have. */
export function awaitedEvent(
  bot: CompiledBot,
  state: State,
): { name: string; args: JsonObject } | undefined {
  const frame = state.stack.at(-1);
  if (frame?.wait?.for !== 'event') return undefined;
  const { agent, index } = placeOf(bot, frame);
  const step = instructionAt(agent, index);
  if (step.op !== 'awaitEvent') return undefined;
  const args = step.args.map(({ name, value }) => [name, evaluate({ bot, state }, value)] as const);
  return { name: step.event, args: Object.fromEntries(args) };
}

/** The args that a host would give. The handler's own steps fill the others. */
export function hostArgsOf(bot: CompiledBot, event: string): Arg[] {
  const handler = agentNamed(bot, event);
  const required = requiredArgsOf(bot, handler);
  return handler.args.filter(
    (arg) =>
      required.includes(arg) || bot.variables.get(arg.variable)?.schema?.default !== undefined,
  );
}

/** None, if the bot would refuse these args. */
export function eventMove(bot: CompiledBot, name: string, args: JsonObject): Move[] {
  return 'error' in parseEvent(bot, name, args) ? [] : [{ kind: 'event', name, args }];
}
