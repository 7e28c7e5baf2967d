import { memo } from '../collections.ts';
import type { Agent, CompiledBot } from '../program/bot.ts';
import type { Instruction } from '../program/instruction.ts';
import type { Frame } from './state.ts';

/** A frame's place, looked up in the bot. */
export interface Place<Kind extends Agent = Agent> {
  frame: Frame;
  agent: Kind;
  index: number;
}

const indexesOf = memo(({ program }: Agent) => new Map(program.map(({ id }, at) => [id, at])));

/** -1 when the agent has no such instruction. */
export function indexOf(agent: Agent, id: string): number {
  return indexesOf(agent).get(id) ?? -1;
}

export function agentNamed(bot: CompiledBot, name: string): Agent {
  const agent = bot.agents.get(name);
  if (!agent) throw new Error(`The compiled bot lacks the agent "${name}"`);
  return agent;
}

export function instructionAt(agent: Agent, index: number): Instruction {
  const instruction = agent.program[index];
  if (!instruction) throw new Error(`"${agent.name}" lacks instruction ${index}`);
  return instruction;
}

export function placeOf(bot: CompiledBot, frame: Frame): Place {
  const agent = agentNamed(bot, frame.agent);
  return { frame, agent, index: indexOf(agent, frame.at) };
}

export function goTo({ frame, agent }: Place, index: number): 'go-on' {
  frame.at = instructionAt(agent, index).id;
  delete frame.question;
  delete frame.asking;
  delete frame.confirming;
  delete frame.interrupted;
  return 'go-on';
}

export function advance(place: Place): 'go-on' {
  return goTo(place, place.index + 1);
}
