import type { KbAgent } from '../../spec/bot.ts';
import type { Turn } from '../turn.ts';

export interface FactAnswer {
  text: string;
  verdict: 'yes' | 'unknown' | 'learnt';
  /** The facts that the answer rests on, as sentences. */
  proof: string[];
}

/** Undefined when the agent has no facts, or the message is not about them. */
export function answerFromFacts(
  _turn: Turn,
  _agent: KbAgent,
  _question: string,
): Promise<FactAnswer | undefined> {
  return Promise.resolve(undefined);
}
