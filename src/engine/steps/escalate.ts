import type { InstructionOf } from '../../program/instruction.ts';
import { lengthOf } from '../alarms.ts';
import type { Outcome } from '../step.ts';
import { isConcurrent, type Turn } from '../turn.ts';

/** For the `escalate` step, and for an llm agent's call of that name, which brings its own summary. */
export function runEscalate(
  turn: Turn,
  step: Pick<InstructionOf<'escalate'>, 'queue' | 'within' | 'span'>,
  summary?: string,
): Outcome {
  if (isConcurrent(turn)) {
    const cause = 'A loop that has "concurrency" can\'t wait for a person.';
    return { kind: 'fail', span: step.span, cause };
  }
  const within = step.within && lengthOf(turn, step.within);
  if (typeof within === 'object') return within;
  return { kind: 'escalate', queue: step.queue, within, summary };
}
