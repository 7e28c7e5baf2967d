import type { Passage } from '../../engine/ports.ts';
import type { Retrieval } from '../../program/bot.ts';

/** So few chunks all go to the model, which finds an answer that shares no word with the question. */
const FEW_ENOUGH_FOR_ALL = 8;
const DEFAULT_FLOOR = 0.1;

/** Those of the ranked passages that the agent's settings keep, in a kb of `size` chunks. */
export function select(ranked: Passage[], retrieval: Retrieval, size: number): Passage[] {
  const { minScore, topK, topP } = retrieval;
  if (minScore === undefined && size <= FEW_ENOUGH_FOR_ALL) return ranked;
  const top = ranked.filter(({ score }) => score >= (minScore ?? DEFAULT_FLOOR)).slice(0, topK);
  if (topP >= 1) return top;
  let wanted = topP * top.reduce((sum, { score }) => sum + score, 0);
  return top.slice(0, top.findIndex(({ score }) => (wanted -= score) <= 0) + 1);
}
