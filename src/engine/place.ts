import {
  agentNamed,
  indexOf,
  instructionAt,
  type Agent,
  type CompiledBot,
} from '../program/bot.ts';
import type { Frame } from './state.ts';

/** A frame's place, looked up in the bot. */
export interface Place<Kind extends Agent = Agent> {
  frame: Frame;
  agent: Kind;
  index: number;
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
