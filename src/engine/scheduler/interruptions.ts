import { closure } from '../../collections.ts';
import { agentNamed, instructionAt } from '../../program/bot.ts';
import { calleesOf, hasWrittenSteps } from '../../program/effects.ts';
import { parseEvent } from '../../program/events.ts';
import { dueAt, eventWaitsIn } from '../alarms.ts';
import { ModelError, TurnError } from '../errors.ts';
import type { BotEvent } from '../events.ts';
import { asksNothing, isRouting, placeOf } from '../place.ts';
import { forgetQuestion, hasSpokenSince, say } from '../speech.ts';
import { isInterrupted, userWaitOf, type Frame } from '../state.ts';
import { addEvent, keepEvents, variablesOf } from '../steps/events.ts';
import { BOUNDS } from '../turn.ts';
import { candidatesOf } from '../understanding/candidates.ts';
import { understand } from '../understanding/understand.ts';
import { onSilence } from './exit.ts';
import type { ScheduledTurn } from './scheduled-turn.ts';
import { schedule } from './scheduler.ts';
import { endDigression, enter, interrupt, unwindTo } from './stack.ts';

/* What the bot does unasked: on an event, when a time has come, and when a person gives it back. */

/** An event from outside is due at once, and so comes after any that were due before. */
export function receiveEvent(turn: ScheduledTurn, { name, args }: BotEvent): void {
  const { bot, state } = turn;
  const parsed = parseEvent(bot, name, args);
  if ('error' in parsed) throw new TurnError(parsed.error, 'input');
  const error = addEvent(state, { name, ...parsed }, turn.dueBy);
  if (error !== undefined) throw new TurnError(error, 'input');
  turn.hasTakenInput = true;
  if (state.escalation) turn.emit({ type: 'event', name, ...parsed, isHeld: true });
}

/** Marks the `wait` steps whose time has run out. Each fails when its frame next runs. */
export function expireWaits(turn: ScheduledTurn): void {
  for (const wait of eventWaitsIn(turn.state).filter(
    ({ until = Infinity }) => until <= turn.dueBy,
  )) {
    delete wait.until;
    wait.isOver = true;
  }
  // A timer that was undone would stay the next one due, and so keep all later ones from firing.
  if (
    dueAt({ ...turn.state, timer: undefined }) !== undefined ||
    eventWaitsIn(turn.state).length > 0
  )
    turn.hasTakenInput = true;
}

/** Follows an `exit` policy whose time has come. Returns whether the running agent has work. */
export async function onTimer(turn: ScheduledTurn): Promise<boolean> {
  const { state, dueBy } = turn;
  if (state.timer && state.timer.at <= dueBy) {
    await onSilence(turn);
    return true;
  }
  const wait = state.stack.at(-1)?.wait;
  return wait?.for === 'event' && wait.isOver === true && !dueEvent(turn);
}

/** Runs the handler of each event that is due, and then goes back to what the bot was doing. */
export async function handleEvents(turn: ScheduledTurn): Promise<void> {
  const { bot, state, endedEscalation } = turn;
  if (!dueEvent(turn) && !endedEscalation) return;
  const { buttons, transcript } = state;
  const [host, said] = [state.stack.at(-1), transcript.length];
  const hostWait = host?.wait;
  const question = transcript.findLast((entry) => entry.kind === 'bot');
  await runHandlers(turn);

  const frame = state.stack.at(-1);
  if (state.escalation || !frame) return;
  if (frame !== host) {
    // A handler has a question open, so the user's silence is no reason to say goodbye.
    delete state.timer;
    if (isInterrupted(frame)) await askAgain(turn);
    return;
  }
  const isUnnoticed = !hasSpokenSince(state, said) && userWaitOf(frame)?.for !== 'event';
  const isOffer =
    buttons.some(({ request }) => request) ||
    (buttons.length > 0 && isRouting(placeOf(bot, frame)));
  if (endedEscalation || !hostWait || !(isUnnoticed || isOffer)) return askAgain(turn);
  // Those buttons are the runtime's own question, which no step would ask again.
  if (!isUnnoticed && question)
    say(turn, question.agent, question.text, { buttons: buttons.map(({ title }) => title) });
  state.buttons = buttons;
  frame.wait = hostWait;
}

/** A handler that asks after the conversation's end must not keep the user from starting the bot again. */
export async function leaveLoneHandler(turn: ScheduledTurn): Promise<void> {
  const { state, input } = turn;
  const [first] = state.stack;
  if (first?.entry !== 'event') return;
  if (input.kind === 'start' || (await isForMember(turn, first))) unwindTo(turn, undefined);
}

async function isForMember(turn: ScheduledTurn, handler: Frame): Promise<boolean> {
  const { bot, state } = turn;
  const opening = closure([state.alone ?? bot.start], (name) =>
    calleesOf(agentNamed(bot, name).program, 'agent'),
  );
  const ensemble = [...opening]
    .map((name) => agentNamed(bot, name))
    .find(({ type }) => type === 'ensemble');
  if (!ensemble || state.message?.click !== undefined || turn.secretAnswer) return false;
  const frame = { ...handler, agent: ensemble.name, at: instructionAt(ensemble, 0).id };
  const candidates = candidatesOf(bot, [frame]);
  return (await understand(turn, ensemble, { candidates, isLocal: true })).intent === 'route';
}

/** Each runs as a digression, so that no event can answer a question. */
async function runHandlers(turn: ScheduledTurn): Promise<void> {
  const { state } = turn;
  for (let event = dueEvent(turn); event && !turn.signal.aborted; event = dueEvent(turn)) {
    const due = event;
    keepEvents(state, (each) => each !== due);
    turn.hasTakenInput = true;
    await runHandler(turn, due);
  }
  // A turn that was cut short leaves the rest to a timer of their own.
  for (const event of state.events ?? [])
    if (!state.escalation) event.at = Math.max(event.at, turn.dueBy + 1);
}

/** The running agent goes on, and asks its question again. A mere remark is not repeated. */
async function askAgain(turn: ScheduledTurn): Promise<void> {
  const frame = turn.state.stack.at(-1);
  if (!frame || turn.state.escalation) return;
  forgetQuestion(turn);
  const hasWork = frame.queue.length > 0 || frame.held !== undefined;
  if (!hasWork && asksNothing(turn.bot, frame)) return void endDigression(frame);
  interrupt(turn, frame);
  await schedule(turn);
}

function dueEvent({ state, dueBy }: ScheduledTurn): BotEvent | undefined {
  const [first] = state.events ?? [];
  return first && first.at <= dueBy && !state.escalation ? first : undefined;
}

async function runHandler(turn: ScheduledTurn, { name, args }: BotEvent): Promise<void> {
  const { bot, state } = turn;
  // The bot may have been edited since it was scheduled.
  const parsed = parseEvent(bot, name, args);
  if ('error' in parsed) {
    turn.warn(`An event was dropped. ${parsed.error}`);
    return;
  }
  const event = { name, ...parsed };
  turn.emit({ type: 'event', ...event });
  for (const frame of state.stack) {
    const { program } = agentNamed(bot, frame.agent);
    if (program.some((step) => step.op === 'awaitEvent' && step.event === name))
      frame.heard = [...(frame.heard ?? []), event].slice(-BOUNDS.events);
  }

  const host = state.stack.at(-1);
  if (host) interrupt(turn, host);
  if (!hasWrittenSteps(agentNamed(bot, name))) return;
  const { message } = state;
  const { lastEnding } = turn;
  // The handler must not read the user's last words as an answer of its own.
  delete state.message;
  turn.unread = undefined;
  state.buttons = [];
  forgetQuestion(turn);
  enter(turn, name, 'event', variablesOf(turn, event));
  try {
    await schedule(turn, host);
  } catch (error) {
    // No one is there to try again, and the user's own task must go on.
    const isKnown = error instanceof ModelError || error instanceof TurnError;
    if (!isKnown && !turn.signal.aborted) throw error;
    if (isKnown && !turn.signal.aborted) {
      const fault = error instanceof TurnError ? error.fault : 'model';
      turn.emit({ type: 'error', fault, text: error.message });
    }
    turn.hasFailed = true;
    unwindTo(turn, host, 'failed');
  }
  if (message && host && state.stack.at(-1) === host) state.message = message;
  turn.lastEnding = lastEnding;
}
