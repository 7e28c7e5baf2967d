import type { Span } from '../../diagnostics/diagnostic.ts';
import { agentNamed, indexOf, instructionAt } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { addAgentResult } from '../agents/llm-round.ts';
import { clearSpentArgs, markArgsSpent } from '../args.ts';
import { apologise, owesReply } from '../speech.ts';
import { isInterrupted, placeOf, userWaitOf, type Frame, type Place } from '../state.ts';
import { CANCELLED, resultOf, type Ending } from '../step.ts';
import { stepOfLoop, warnOfItem } from '../steps/for.ts';
import type { Turn } from '../turn.ts';
import type { ScheduledTurn } from './scheduled-turn.ts';

/* How frames start, move and end. */

export function enter(turn: Turn, name: string, entry: Frame['entry']): Frame {
  const agent = agentNamed(turn.bot, name);
  const frame: Frame = {
    agent: name,
    at: instructionAt(agent, 0).id,
    entry,
    since: turn.state.transcript.length,
    returns: [],
    queue: [],
    tries: {},
    loops: [],
    undoLog: [],
    undone: [],
    sealed: [],
  };
  clearSpentArgs(turn, agent);
  turn.state.stack.push(frame);
  return frame;
}

export function goTo({ frame, agent }: Place, index: number): void {
  frame.at = instructionAt(agent, index).id;
  delete frame.wait;
}

/** Makes the frame wait for a digression. Its queued requests run first. */
export function interrupt(frame: Frame): void {
  const suspended = userWaitOf(frame);
  frame.wait = { for: 'digression', ...(suspended && { suspended }) };
}

/** Gives the frame back its own wait. Returns whether it was interrupted. */
export function endDigression(frame: Frame): boolean {
  if (frame.wait?.for !== 'digression') return false;
  if (frame.wait.suspended) frame.wait = frame.wait.suspended;
  else delete frame.wait;
  return true;
}

/** The name of the agent that speaks for the runtime. */
export function runningAgent({ bot, state }: Turn): string {
  return state.stack.at(-1)?.agent ?? bot.start;
}

/** Ends the subflow that the place is in, or else its agent. */
export function returnFrom(turn: ScheduledTurn, place: Place, ending: Ending): void {
  const callId = place.frame.returns.pop();
  if (callId === undefined) finish(turn, ending);
  else afterCall(turn, { ...place, index: indexOf(place.agent, callId) }, ending);
}

/** Ends the running agent at its own wish, with its apology if no one else will answer. */
export function endAgent(turn: ScheduledTurn, ending: Ending): void {
  const agent = runningAgent(turn);
  finish(turn, ending);
  // An ensemble has its fallback for this, and a caller its steps.
  const below = turn.state.stack.at(-1);
  const isUnhandled = (!below || isInterrupted(below)) && owesReply(turn);
  if (ending.apology && isUnhandled) apologise(turn, agent, ending.apology);
}

/** Ends the agent on top of the stack, and gives its result to its caller. */
export function finish(turn: ScheduledTurn, ending: Ending): void {
  const frame = pop(turn, ending);
  const below = turn.state.stack.at(-1);
  if (frame?.entry === 'called') {
    if (below) afterCall(turn, placeOf(turn.bot, below), ending);
    return;
  }
  if (frame?.entry === 'exit') endConversation(turn);
  // A routed message was for this member alone.
  if (turn.unread === 'routed') turn.unread = undefined;
}

/** Cancels every frame above this one. Callers among them don't get to handle that. */
export function unwindTo(turn: ScheduledTurn, frame: Frame): void {
  const { stack } = turn.state;
  let lowest: Frame | undefined;
  while (stack.length > 0 && stack.at(-1) !== frame) lowest = pop(turn, CANCELLED);
  if (lowest?.entry !== 'called') return;
  const place = placeOf(turn.bot, frame);
  goTo(place, place.index + 1);
}

export function endConversation(turn: ScheduledTurn): void {
  while (turn.state.stack.length > 0) pop(turn, { status: 'success', message: '' });
  delete turn.state.timer;
}

/** Goes on after the call at `place`. If the call failed and no step handles that, the agent ends too. */
export function afterCall(turn: ScheduledTurn, place: Place, ending: Ending): void {
  const { frame, agent, index } = place;
  if (agent.type === 'llm' && frame.round) {
    addAgentResult(turn, agent, frame.round, ending);
    return;
  }
  const { call } = effectsOf(instructionAt(agent, index));
  if (!call) throw new Error(`"${agent.name}" is not at a call`);
  turn.state.results[call.result] = resultOf(ending);

  const { status, message } = ending;
  // An ensemble outlives a task that the user gave up.
  if (
    status === 'success' ||
    call.tested ||
    (status === 'cancelled' && agent.type === 'ensemble')
  ) {
    goTo(place, index + 1);
    return;
  }
  if (status === 'error') {
    const subflowCall = agent.program[indexOf(agent, frame.returns.at(-1) ?? '')];
    if (subflowCall && effectsOf(subflowCall).call?.tested) {
      returnFrom(turn, place, { status, message });
      return;
    }
    if (skipItem(turn, place, message)) return;
    apologise(turn, agent.name, ending.apology ?? 'failed');
  }
  finish(turn, { status, message });
}

/** The author is told why the step failed, and the user only that it did. */
export function failStep(
  turn: ScheduledTurn,
  place: Place,
  { span, cause }: { span: Span; cause: string },
): void {
  if (skipItem(turn, place, cause)) return;
  turn.warn(`${span.file}:${span.line}: ${cause}`);
  apologise(turn, place.agent.name, 'failed');
  finish(turn, { status: 'error', message: cause });
}

/** Gives up the current item, if the place is in a `for` that skips failures. Returns whether it is. */
function skipItem(turn: Turn, place: Place, cause: string): boolean {
  const { frame, agent } = place;
  for (const loop of frame.loops.toReversed()) {
    const step = stepOfLoop(agent, loop);
    const call = frame.returns[loop.depth];
    const index = call === undefined ? place.index : indexOf(agent, call);
    if (!step?.skipsFailures || index <= indexOf(agent, loop.at) || index > step.end) continue;
    warnOfItem(turn, step, loop.first + loop.results.length, cause);
    loop.hasFailed = true;
    frame.returns.length = loop.depth;
    goTo(place, step.end);
    return true;
  }
  return false;
}

function pop(turn: ScheduledTurn, ending: Ending): Frame | undefined {
  const frame = turn.state.stack.pop();
  if (!frame) return undefined;
  markArgsSpent(turn, agentNamed(turn.bot, frame.agent));
  turn.state.results[`agent:${frame.agent}`] = resultOf(ending);
  turn.state.stack.at(-1)?.queue.unshift(...frame.queue);
  turn.lastEnding = ending.status;
  turn.emit({
    type: 'finish',
    agent: frame.agent,
    status: ending.status,
    message: ending.message,
    ...(ending.fields?.result !== undefined && { result: ending.fields.result }),
  });
  return frame;
}
