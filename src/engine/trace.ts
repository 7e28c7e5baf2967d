import type { Instruction } from '../program/instruction.ts';
import type { Place } from './place.ts';
import type { Turn } from './turn.ts';

/** Tells coverage and the workbench where the turn is. */
export function traceStep(
  turn: Turn,
  { agent }: Place,
  { id }: Instruction,
  taken?: boolean,
): void {
  if (!turn.trace) return;
  turn.emit({ type: 'step', agent: agent.name, id, ...(taken !== undefined && { taken }) });
}
