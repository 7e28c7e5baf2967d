import { indexOf, type CompiledBot } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { sayPhrase } from '../speech.ts';
import type { Frame, TaskRequest } from '../state.ts';
import type { Turn } from '../turn.ts';
import { enter } from './stack.ts';

/**
 * Fits a conversation to a bot that has been edited. An agent whose position is gone starts again,
 * and the user is told. Returns whether that happened.
 */
export function restartLostTasks(turn: Turn): boolean {
  const { bot, state } = turn;
  const exists = ({ path }: TaskRequest): boolean => path.every((name) => bot.agents.has(name));
  for (const frame of state.stack) {
    frame.queue = frame.queue.filter(exists);
    const agent = bot.agents.get(frame.agent);
    const isGone = (id: string): boolean => !agent || indexOf(agent, id) < 0;
    if (frame.undoLog.some(({ at, place }) => isGone(at) || place?.returns.some(isGone))) {
      frame.undoLog = [];
    }
  }
  state.buttons = state.buttons.filter(({ request }) => !request || exists(request));

  const depth = state.stack.findIndex((frame, at) => !fits(bot, frame, state.stack[at + 1]));
  const lost = state.stack[depth];
  if (!lost) return false;

  state.stack.length = depth;
  state.buttons = [];
  turn.warn(`The bot has changed, and the conversation's place in "${lost.agent}" is gone.`);
  sayPhrase(turn, lost.agent, 'restarted');
  if (bot.agents.has(lost.agent)) enter(turn, lost.agent, lost.entry);
  return true;
}

function fits(bot: CompiledBot, frame: Frame, above: Frame | undefined): boolean {
  const agent = bot.agents.get(frame.agent);
  if (!agent || frame.returns.some((id) => indexOf(agent, id) < 0)) return false;
  const instruction = agent.program[indexOf(agent, frame.at)];
  if (!instruction) return false;
  if (above?.entry !== 'called') return true;
  if (frame.round) return agent.type === 'llm';
  const { call } = effectsOf(instruction);
  return call?.kind === 'agent' && call.name === above.agent;
}
