import { indexOf } from '../program/bot.ts';
import type { InstructionOf } from '../program/instruction.ts';
import { goTo, type Place } from './place.ts';
import type { Loop } from './state.ts';
import type { Turn } from './turn.ts';

/** The `for` that a loop's state belongs to. */
export function stepOf({ agent }: Place, loop: Loop): InstructionOf<'each'> | undefined {
  const step = agent.program[indexOf(agent, loop.at)];
  return step?.op === 'each' ? step : undefined;
}

/** Gives up the current item, if the place is in a `for` that skips failures. Returns whether it is. */
export function skipItem(turn: Turn, place: Place, cause: string): boolean {
  const { frame, agent } = place;
  for (const loop of frame.loops.toReversed()) {
    const step = stepOf(place, loop);
    const call = frame.returns[loop.depth];
    const index = call === undefined ? place.index : indexOf(agent, call);
    if (!step || index <= indexOf(agent, loop.at) || index > step.end) continue;
    if (!step.skipsFailures) continue;
    warnOfItem(turn, step, loop.first + loop.results.length, cause);
    loop.hasFailed = true;
    frame.returns.length = loop.depth;
    goTo(place, step.end);
    return true;
  }
  return false;
}

export function warnOfItem(
  turn: Turn,
  { span }: InstructionOf<'each'>,
  index: number,
  cause: string,
): void {
  turn.warn(`${span.file}:${span.line}: item ${index + 1} failed: ${cause}`);
}
