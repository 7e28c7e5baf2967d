import {
  agentNamed,
  indexOf,
  instructionAt,
  type Agent,
  type CompiledBot,
} from '../program/bot.ts';
import { effectsOf } from '../program/effects.ts';
import { userWaitOf, type Frame } from './state.ts';

/** A frame's position, looked up in the bot. */
export interface Place<Kind extends Agent = Agent> {
  frame: Frame;
  agent: Kind;
  index: number;
}

export function placeOf(bot: CompiledBot, frame: Frame): Place {
  const agent = agentNamed(bot, frame.agent);
  return { frame, agent, index: indexOf(agent, frame.at) };
}

/** Whether the place is an ensemble's own work, after its steps. */
export function isRouting({ agent, index }: Place): boolean {
  return agent.type === 'ensemble' && instructionAt(agent, index).op === 'work';
}

/** Whether the frame is an ensemble that is still in its steps, so that no member may be reached. */
export function isGate(bot: CompiledBot, frame: Frame): boolean {
  const { agent, index } = placeOf(bot, frame);
  if (agent.type !== 'ensemble') return false;
  const hasEnded = (at: number): boolean => {
    const step = instructionAt(agent, at);
    return step.op === 'work' || effectsOf(step).wait?.leavesMessage === true;
  };
  // MICA's bots end their steps by calling the llm member that is to open the conversation.
  const { call } = effectsOf(instructionAt(agent, index));
  const opensWithMember =
    call?.kind === 'agent' &&
    agentNamed(bot, call.name).type === 'llm' &&
    agent.members.some((member) => member.agent === call.name);
  return !hasEnded(index) && !(opensWithMember && hasEnded(index + 1));
}

/** Whether the frame waits for any message, after words that ask for none. */
export function asksNothing({ agents }: CompiledBot, frame: Frame): boolean {
  const [wait, agent] = [userWaitOf(frame), agents.get(frame.agent)];
  if (wait?.for !== 'message' || !agent || frame.unconfirmed) return false;
  const { text = '', buttons = [], step } = wait.question ?? {};
  // "Enter your address." just before a flow's `user` step asks for something too.
  const before = agent.type === 'flow' ? agent.program[indexOf(agent, frame.at) - 1] : undefined;
  const isPrompt = step !== undefined && before?.id === step;
  return !isPrompt && buttons.length === 0 && !/[?？؟]/.test(text);
}

/** A model seldom ends its task while the user may still write. If its last words ask nothing, it is done. */
export function hasAnswered(bot: CompiledBot, frame: Frame): boolean {
  const isTalking = bot.agents.get(frame.agent)?.type !== 'flow';
  return isTalking && userWaitOf(frame)?.question !== undefined && asksNothing(bot, frame);
}
