import type { JsonObject } from '../json/json.ts';
import { agentNamed, indexOf, instructionAt } from '../program/bot.ts';
import type { Instruction, InstructionOf } from '../program/instruction.ts';
import { clearSpentArgs, markArgsSpent } from './args.ts';
import type { Ending } from './ending.ts';
import { skipItem } from './loop.ts';
import { advance, placeOf, type Place } from './place.ts';
import { apologise } from './speech.ts';
import type { Frame } from './state.ts';
import { returnToRound } from './tools/agent-tool.ts';
import type { Turn } from './turn.ts';

export const CANCELLED: Ending = { status: 'cancelled', message: '' };

type Call = InstructionOf<'callTool' | 'callAgent' | 'callSubflow'>;

export function enter(turn: Turn, name: string, entry: Frame['entry']): Frame {
  const agent = agentNamed(turn.bot, name);
  const at = instructionAt(agent, 0).id;
  const frame: Frame = {
    agent: name,
    at,
    entry,
    since: turn.state.transcript.length,
    returns: [],
    tries: {},
    queue: [],
    loops: [],
    trail: [],
    retraced: [],
    sealed: [],
  };
  clearSpentArgs(turn, agent);
  turn.state.stack.push(frame);
  return frame;
}

/** Ends the subflow that the place is in, or else its agent. */
export function returnFrom(turn: Turn, place: Place, ending: Ending): void {
  const callId = place.frame.returns.pop();
  if (callId === undefined) finish(turn, ending);
  else comeBack(turn, { ...place, index: indexOf(place.agent, callId) }, ending);
}

/** Ends the agent on top of the stack, and hands its result to whoever called it. */
export function finish(turn: Turn, ending: Ending): void {
  const frame = leave(turn, ending);
  const below = turn.state.stack.at(-1);
  if (frame?.entry === 'called') {
    if (below) comeBack(turn, placeOf(turn.bot, below), ending);
    return;
  }
  if (frame?.entry === 'exit') endConversation(turn);
  // The member had its chance at the message.
  if (turn.unread === 'routed') turn.unread = false;
}

/** Drops all that stands above a frame, with no say for the callers among them. */
export function unwindTo(turn: Turn, frame: Frame): void {
  const { stack } = turn.state;
  let lowest: Frame | undefined;
  while (stack.length > 0 && stack.at(-1) !== frame) lowest = leave(turn, CANCELLED);
  if (lowest?.entry === 'called') advance(placeOf(turn.bot, frame));
}

export function endConversation(turn: Turn): void {
  while (turn.state.stack.length > 0) leave(turn, { status: 'success', message: '' });
  delete turn.state.timer;
}

/** Goes on after the call at `place`, unless it failed and the steps never look. */
export function comeBack(turn: Turn, place: Place, ending: Ending): void {
  const call = instructionAt(place.agent, place.index);
  if (call.op === 'work' && place.agent.type === 'llm') {
    returnToRound(turn, { ...place, agent: place.agent }, ending);
    return;
  }
  if (!isCall(call)) throw new Error(`"${place.agent.name}" is not at a call`);
  turn.state.results[call.result] = resultOf(ending);

  // An ensemble outlives a task that the user gave up.
  const shrugsOff = ending.status === 'cancelled' && place.agent.type === 'ensemble';
  if (ending.status === 'success' || call.tested || shrugsOff) {
    advance(place);
    return;
  }
  const caller = place.agent.program[indexOf(place.agent, place.frame.returns.at(-1) ?? '')];
  if (ending.status === 'error' && caller?.op === 'callSubflow' && caller.tested) {
    returnFrom(turn, place, { status: 'error', message: ending.message });
    return;
  }
  if (ending.status === 'error' && skipItem(turn, place, ending.message)) return;
  if (ending.status === 'error') apologise(turn, place.agent.name, ending.apology ?? 'failed');
  finish(turn, { status: ending.status, message: ending.message });
}

/** A step could not be done. The author is told why, and the user only that. */
export function fail(turn: Turn, { span }: Instruction, cause: string): 'go-on' {
  turn.warn(`${span.file}:${span.line}: ${cause}`);
  apologise(turn, turn.state.stack.at(-1)?.agent ?? turn.bot.start, 'failed');
  finish(turn, { status: 'error', message: cause });
  return 'go-on';
}

/** The same, unless a `for` around the place skips failed items. */
export function failAt(turn: Turn, place: Place, step: Instruction, cause: string): 'go-on' {
  return skipItem(turn, place, cause) ? 'go-on' : fail(turn, step, cause);
}

export function resultOf({ status, message, fields }: Ending): JsonObject {
  const success = status === 'success';
  return { success, error: success ? false : message || status, message, ...fields };
}

function leave(turn: Turn, ending: Ending): Frame | undefined {
  const frame = turn.state.stack.pop();
  if (!frame) return undefined;
  markArgsSpent(turn, agentNamed(turn.bot, frame.agent));
  turn.state.results[`agent:${frame.agent}`] = resultOf(ending);
  turn.state.stack.at(-1)?.queue.unshift(...frame.queue);
  turn.taskEnded = ending.status;
  turn.emit({
    type: 'finish',
    agent: frame.agent,
    status: ending.status,
    message: ending.message,
    ...(ending.fields?.result !== undefined && { result: ending.fields.result }),
  });
  return frame;
}

function isCall(instruction: Instruction): instruction is Call {
  return 'result' in instruction;
}
