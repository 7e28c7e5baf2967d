import { own, type Json, type JsonObject } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { HOUR, instantsAt } from '../../language/values/calendar.ts';
import { agentNamed } from '../../program/bot.ts';
import { parseEvent, parseTime } from '../../program/events.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import { lengthOf } from '../alarms.ts';
import { isSame, parseArg } from '../args.ts';
import { evaluate } from '../evaluate.ts';
import type { BotEvent } from '../events.ts';
import type { Place } from '../place.ts';
import { owesReply, sayPhrase } from '../speech.ts';
import { currentTask, type State } from '../state.ts';
import { NEXT, type Ending, type Outcome } from '../step.ts';
import { evaluateArguments } from '../trust/secrets.ts';
import { BOUNDS, isConcurrent, traceStep, type Turn } from '../turn.ts';
import { lookaheadFrom } from '../understanding/lookahead.ts';
import type { Meaning } from '../understanding/situation.ts';
import { readAnswer } from '../understanding/understand.ts';
import { seal } from '../undo-log.ts';

/* The steps `wait`, `schedule` and `unschedule`. */

/** So that a handler which schedules itself can't keep a process busy. */
const SOONEST_MS = 1000;

const TIMED_OUT: Ending = {
  status: 'error',
  message: 'The event did not come in time.',
  apology: 'waited_too_long',
  outcome: 'gave_up',
};

export function runAwait(
  turn: Turn,
  { frame, agent }: Place,
  step: InstructionOf<'awaitEvent'>,
): Outcome {
  const wait = frame.wait?.for === 'event' ? frame.wait : undefined;
  const matches = matcherFor(turn, step);
  const heard = frame.heard?.find((event) => !event.isTaken && matches(event));
  if (heard ?? wait?.isOver) {
    traceStep(turn, agent, step, heard !== undefined);
    seal(turn, step);
  }
  if (heard) {
    frame.heard = frame.heard?.map((each) => (each === heard ? { ...each, isTaken: true } : each));
    return { kind: 'heard', event: step.event, args: variablesOf(turn, heard) };
  }
  if (wait?.isOver) return { kind: 'callEnded', ending: TIMED_OUT };
  if (currentTask(turn.state.stack)[0]?.entry === 'event') {
    const cause =
      "An event's handler can't wait for an event, since the user's own task would wait too.";
    return { kind: 'fail', span: step.span, cause };
  }

  const within = wait ? undefined : step.within && lengthOf(turn, step.within);
  if (typeof within === 'object') return within;
  if (owesReply(turn)) sayPhrase(turn, agent.name, 'still_waiting');
  const limit = within !== undefined && { until: turn.ports.now() + Math.max(within, SOONEST_MS) };
  return { kind: 'wait', wait: wait ?? { for: 'event', ...limit } };
}

/** Meanwhile the user may correct a value, give the task up or ask for another. */
export function readForAwait(turn: Turn, place: Place): Promise<Meaning> {
  return readAnswer(turn, place, { lookahead: lookaheadFrom(turn.bot, turn.state, place.index) });
}

export function runSchedule(turn: Turn, step: InstructionOf<'schedule'>): Outcome {
  const { bot, state } = turn;
  const fail = (cause: string): Outcome => ({ kind: 'fail', span: step.span, cause });
  if (isConcurrent(turn))
    return fail('An event can\'t be scheduled in a loop that has "concurrency".');
  const parsed = parseEvent(bot, step.event, evaluateArguments(turn, step.args).args);
  if ('error' in parsed) return fail(parsed.error);
  const now = turn.ports.now();
  const written = step.at && evaluate(turn, step.at);
  const from = written === undefined ? now : instantOf(written, bot.timeZone);
  if (from === undefined)
    return fail(`${JSON.stringify(show(written ?? null))} is not a date and time.`);
  const duration = step.after ?? step.before;
  const length = duration ? lengthOf(turn, duration) : 0;
  if (typeof length === 'object') return length;

  // The event would keep a value that the user went on to correct.
  seal(turn, step);
  keepEvents(state, (each) => each.name !== step.event || !isSame(each.args, parsed.args));
  if (step.before && from - length < now) return NEXT;
  const at = Math.max(step.before ? from - length : from + length, now + SOONEST_MS);
  const error = addEvent(state, { name: step.event, args: parsed.args }, at);
  return error === undefined ? NEXT : fail(error);
}

export function runUnschedule(turn: Turn, step: InstructionOf<'unschedule'>): Outcome {
  if (isConcurrent(turn)) {
    const cause = 'An event can\'t be unscheduled in a loop that has "concurrency".';
    return { kind: 'fail', span: step.span, cause };
  }
  const matches = matcherFor(turn, step);
  keepEvents(turn.state, (event) => !matches(event));
  seal(turn, step);
  return NEXT;
}

/** Returns why it can't be added, if so. */
export function addEvent(state: State, event: BotEvent, at: number): string | undefined {
  const { events = [] } = state;
  if (events.length >= BOUNDS.events)
    return `The conversation has ${BOUNDS.events} events still to handle, which is the limit.`;
  state.events = [...events, { ...event, at }].sort((one, other) => one.at - other.at);
  return undefined;
}

export function keepEvents(state: State, isKept: (event: BotEvent) => boolean): void {
  state.events = state.events?.filter(isKept);
  if (!state.events?.length) delete state.events;
}

/** An event's args, by its handler's variables. */
export function variablesOf({ bot }: Turn, { name, args }: BotEvent): JsonObject {
  return Object.fromEntries(
    agentNamed(bot, name).args.map((arg) => [arg.variable, own(args, arg.name) ?? null]),
  );
}

function matcherFor(
  turn: Turn,
  step: InstructionOf<'awaitEvent' | 'unschedule'>,
): (event: BotEvent) => boolean {
  const given = evaluateArguments(turn, step.args).args;
  const wanted = agentNamed(turn.bot, step.event)
    .args.filter(({ name }) => Object.hasOwn(given, name))
    .map(({ name, variable }) => ({ name, ...parseArg(turn, variable, given[name] ?? null) }));
  // As text, since an arg without a type may be 42 from the host and "42" from the user.
  return (event) =>
    event.name === step.event &&
    wanted.every(({ name, value }) => show(value) === show(own(event.args, name) ?? null));
}

/** A time without an offset is in the bot's zone. */
function instantOf(value: Json, timeZone: string | undefined): number | undefined {
  const time = parseTime(value);
  if (!time || time.hasOffset) return time?.instant;
  // Daylight saving skips an hour.
  return instantsAt(time.instant, timeZone)[0] ?? instantsAt(time.instant + HOUR, timeZone)[0];
}
