import { agentNamed } from '../../program/bot.ts';
import { parseEvent } from '../../program/events.ts';
import { eventWaitsIn } from '../alarms.ts';
import { ModelError, TurnError } from '../errors.ts';
import type { BotEvent } from '../events.ts';
import { isRouting, placeOf } from '../place.ts';
import { forgetQuestion, hasSpokenSince, say } from '../speech.ts';
import { isInterrupted, userWaitOf, type Frame } from '../state.ts';
import { addEvent, keepEvents, variablesOf } from '../steps/events.ts';
import { BOUNDS } from '../turn.ts';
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

/** Acts on the time limits that have run out. Returns whether the running agent has work. */
export async function onTimer(turn: ScheduledTurn): Promise<boolean> {
  const { state, dueBy } = turn;
  for (const wait of eventWaitsIn(state).filter(({ until = Infinity }) => until <= dueBy)) {
    delete wait.until;
    wait.isOver = true;
    turn.hasTakenInput = true;
  }
  if (state.timer && state.timer.at <= dueBy) {
    await onSilence(turn);
    return true;
  }
  const wait = state.stack.at(-1)?.wait;
  return wait?.for === 'event' && wait.isOver === true && !dueEvent(turn);
}

/** Runs the handler of each event that is due, and then goes back to what the bot was doing. */
export async function handleEvents(turn: ScheduledTurn): Promise<void> {
  if (!dueEvent(turn)) return;
  const { bot, state } = turn;
  const { buttons, transcript } = state;
  const [host, said] = [state.stack.at(-1), transcript.length];
  const hostWait = host?.wait;
  const question = transcript.findLast((entry) => entry.kind === 'bot');
  await runHandlers(turn);
  if (state.escalation) return;

  const frame = state.stack.at(-1);
  if (frame !== host) delete state.timer;
  if (!frame || !isInterrupted(frame)) return;
  const isUnnoticed = !hasSpokenSince(state, said) && userWaitOf(frame)?.for !== 'event';
  const isOffer =
    buttons.some(({ request }) => request) ||
    (buttons.length > 0 && isRouting(placeOf(bot, frame)));
  if (frame !== host || !hostWait || !(isUnnoticed || isOffer)) return askAgain(turn);
  // Those buttons are the runtime's own question, which no step would ask again.
  if (!isUnnoticed && question)
    say(turn, question.agent, question.text, { buttons: buttons.map(({ title }) => title) });
  state.buttons = buttons;
  frame.wait = hostWait;
}

/** Each runs as a digression, so that no event can answer a question. */
export async function runHandlers(turn: ScheduledTurn): Promise<void> {
  const { state } = turn;
  for (let event = dueEvent(turn); event; event = dueEvent(turn)) {
    const due = event;
    keepEvents(state, (each) => each !== due);
    turn.hasTakenInput = true;
    await runHandler(turn, due);
  }
}

/** The running agent goes on, and asks its question again. A mere remark is not repeated. */
export async function askAgain(turn: ScheduledTurn): Promise<void> {
  const frame = turn.state.stack.at(-1);
  if (!frame || turn.state.escalation) return;
  forgetQuestion(turn);
  if (onlyListens(turn, frame)) return void endDigression(frame);
  interrupt(turn, frame);
  await schedule(turn);
}

function onlyListens({ bot }: ScheduledTurn, frame: Frame): boolean {
  const wait = userWaitOf(frame);
  const hasWork =
    frame.queue.length > 0 || frame.held !== undefined || frame.unconfirmed !== undefined;
  if (wait?.for !== 'message' || hasWork) return false;
  const { agent, index } = placeOf(bot, frame);
  const { text = '', buttons = [], step } = wait.question ?? {};
  // "Enter your address." just before a flow's `user` step asks for something too.
  const isPrompt =
    agent.type === 'flow' && step !== undefined && agent.program[index - 1]?.id === step;
  return !isPrompt && buttons.length === 0 && !/[?？؟]/.test(text);
}

function dueEvent({ state, dueBy }: ScheduledTurn): BotEvent | undefined {
  const [first] = state.events ?? [];
  return first && first.at <= dueBy && !state.escalation ? first : undefined;
}

async function runHandler(turn: ScheduledTurn, { name, args }: BotEvent): Promise<void> {
  const { bot, state } = turn;
  // The bot may have been edited since it was scheduled.
  const parsed = parseEvent(bot, name, args);
  if ('error' in parsed) return turn.warn(`An event was dropped. ${parsed.error}`);
  const event = { name, ...parsed };
  turn.emit({ type: 'event', ...event });
  for (const frame of state.stack) {
    const { program } = agentNamed(bot, frame.agent);
    if (program.some((step) => step.op === 'awaitEvent' && step.event === name))
      frame.heard = [...(frame.heard ?? []), event].slice(-BOUNDS.events);
  }

  const host = state.stack.at(-1);
  if (host) interrupt(turn, host);
  if (agentNamed(bot, name).program.every(({ implied }) => implied)) return;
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
    if (turn.signal.aborted || !(error instanceof ModelError || error instanceof TurnError))
      throw error;
    turn.emit({
      type: 'error',
      fault: error instanceof TurnError ? error.fault : 'model',
      text: error.message,
    });
    turn.hasFailed = true;
    unwindTo(turn, host, 'failed');
  }
  if (message && host && state.stack.at(-1) === host) state.message = message;
  turn.lastEnding = lastEnding;
}
