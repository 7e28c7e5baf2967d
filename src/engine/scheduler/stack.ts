import type { Span } from '../../diagnostics/diagnostic.ts';
import type { JsonObject } from '../../json/json.ts';
import { agentNamed, indexOf, instructionAt } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { calledStepsOf } from '../../program/passed-steps.ts';
import { outlineOf } from '../../program/step-ids.ts';
import { addAgentResult } from '../agents/llm-round.ts';
import { clearSpentArgs, markArgsSpent, writeArg } from '../args.ts';
import type { TaskOutcome } from '../events.ts';
import { hasAnswered, isGate, placeOf, type Place } from '../place.ts';
import { writeResult } from '../results.ts';
import { apologise, owesReply, tellOfEffects } from '../speech.ts';
import { isInterrupted, userWaitOf, type Frame } from '../state.ts';
import { CANCELLED, resultOf, type Ending } from '../step.ts';
import { stepOfLoop, warnOfItem } from '../steps/for.ts';
import { eraseSecrets } from '../trust/secrets.ts';
import type { Turn } from '../turn.ts';
import { gateOf } from '../understanding/candidates.ts';
import { restoreArgs, saveArgsOf } from './ownership.ts';
import type { ScheduledTurn } from './scheduled-turn.ts';
import { newTask, recordOutcome, stepOf } from './tasks.ts';

/* How frames start, move and end. */

/** `args` are what a caller passes, by variable. */
export function enter(
  turn: Turn,
  name: string,
  entry: Frame['entry'],
  args: JsonObject = {},
): Frame {
  // What a task calls runs on that task's version, and a new task on the newest.
  const version = entry === 'called' ? turn.state.stack.at(-1)?.version : undefined;
  const { bot } = entry === 'called' ? turn : (turn.versions?.newest ?? turn);
  const agent = agentNamed(bot, name);
  const calledSteps = calledStepsOf(bot)(agent);
  const frame: Frame = {
    agent: name,
    at: instructionAt(agent, 0).id,
    outline: outlineOf(agent),
    ...(calledSteps !== undefined && { calledSteps }),
    ...(version !== undefined && { version }),
    entry,
    since: turn.state.transcript.length,
    returns: [],
    queue: [],
    tries: {},
    loops: [],
    undoLog: [],
    undone: [],
    sealed: [],
    ...newTask(turn, agent, entry),
  };
  const own = bot === turn.bot ? turn : { ...turn, bot };
  saveArgsOf(turn, agent);
  for (const [variable, value] of Object.entries(args)) writeArg(own, variable, value, 'caller');
  clearSpentArgs(own, agent);
  turn.state.stack.push(frame);
  return frame;
}

export function goTo({ frame, agent }: Place, index: number): void {
  frame.at = instructionAt(agent, index).id;
  delete frame.wait;
}

/** Makes the frame wait for a digression. Its queued requests run first. */
export function interrupt({ state }: Turn, frame: Frame): void {
  if (isInterrupted(frame)) return;
  const suspended = userWaitOf(frame);
  frame.wait = { for: 'digression', since: state.turns, ...(suspended && { suspended }) };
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
export function finish(turn: ScheduledTurn, given: Ending): void {
  const ending = withStep(turn, given);
  const frame = pop(turn, ending);
  const below = turn.state.stack.at(-1);
  const endsTask = frame && (frame.entry !== 'called' || !below);
  if (endsTask && ending.status !== 'success') tellOfEffects(turn, frame);
  if (frame?.entry === 'called') {
    if (below) afterCall(turn, placeOf(turn.bot, below), ending);
    return;
  }
  if (frame?.entry === 'exit') endConversation(turn);
  if (frame?.guarded !== undefined) turn.otherwiseEndings.set(frame.guarded, ending.status);
  // A routed message was for this member alone.
  if (turn.unread === 'routed') turn.unread = undefined;
}

/** Cancels every frame above this one. Callers among them don't get to handle that. */
export function unwindTo(
  turn: ScheduledTurn,
  frame: Frame | undefined,
  outcome?: TaskOutcome,
): void {
  const { stack } = turn.state;
  let lowest: Frame | undefined;
  let step: string | undefined;
  for (let top = stack.at(-1); top && top !== frame; top = stack.at(-1)) {
    // An llm agent has had its say, and a hand-off is how it usually ends.
    const isFlow = agentNamed(turn.bot, top.agent).type === 'flow';
    step ??= stepOf(turn.bot, top);
    lowest = pop(turn, {
      ...CANCELLED,
      outcome: outcome ?? (isFlow ? 'abandoned' : 'completed'),
      step,
    });
    if (top.entry !== 'called' && isFlow) tellOfEffects(turn, top);
    if (top.task) step = undefined;
  }
  if (!frame || lowest?.entry !== 'called') return;
  const place = placeOf(turn.bot, frame);
  goTo(place, place.index + 1);
}

export function endConversation(turn: ScheduledTurn): void {
  for (const frame of turn.state.stack.toReversed()) {
    const outcome = hasAnswered(turn.bot, frame) ? 'completed' : 'abandoned';
    pop(turn, withStep(turn, { status: 'success', message: '', outcome }));
  }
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
  writeResult(turn.state, call.result, resultOf(ending));

  const { status, message, outcome, step } = ending;
  // An ensemble outlives a member that the user gave up, but no user may cancel a way past its steps.
  const outlives = status === 'cancelled' && agent.type === 'ensemble' && !isGate(turn.bot, frame);
  const next = agent.program[index + 1]?.op;
  const isLast = status === 'success' && (next === 'return' || next === 'work');
  // If the agent stayed open, the next message would run the steps that the user has just stopped.
  if (turn.signal.aborted && !isLast && !outlives) {
    finish(turn, { ...CANCELLED, step });
    return;
  }
  if (status === 'success' || call.tested || outlives) {
    goTo(place, index + 1);
    return;
  }
  if (status === 'error') {
    const subflowCall = agent.program[indexOf(agent, frame.returns.at(-1) ?? '')];
    if (subflowCall && effectsOf(subflowCall).call?.tested) {
      returnFrom(turn, place, { status, message, outcome, step });
      return;
    }
    if (skipItem(turn, place, message)) return;
    apologise(turn, agent.name, ending.apology ?? 'failed');
  }
  finish(turn, { status, message, outcome, step });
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

function withStep({ bot, state }: Turn, ending: Ending): Ending {
  const frame = state.stack.at(-1);
  return { ...ending, step: ending.step ?? (frame && stepOf(bot, frame)) };
}

function pop(turn: ScheduledTurn, ending: Ending): Frame | undefined {
  const { bot, state } = turn;
  const frame = state.stack.at(-1);
  if (!frame) return undefined;
  // What waited for an ensemble's steps must not start if those have failed.
  const queue = frame.queue.filter((request) => gateOf(turn, request) !== frame);
  state.stack.pop();
  state.stack.at(-1)?.queue.unshift(...queue);
  markArgsSpent(turn, agentNamed(bot, frame.agent));
  eraseSecrets(turn, frame.agent);
  const key = `agent:${frame.agent}`;
  if (frame.entry === 'called') writeResult(state, key, resultOf(ending));
  else state.results[key] = resultOf(ending);
  turn.lastEnding = ending.status;
  turn.lastEnded = frame;
  recordOutcome(turn, frame, ending);
  turn.emit({
    type: 'finish',
    agent: frame.agent,
    status: ending.status,
    message: ending.message,
    ...(ending.fields?.result !== undefined && { result: ending.fields.result }),
  });
  if (frame.entry !== 'called') restoreArgs(turn);
  return frame;
}
