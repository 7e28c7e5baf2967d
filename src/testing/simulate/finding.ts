import type { Span } from '../../diagnostics/diagnostic.ts';
import type { Exchange } from '../conversation.ts';
import type { Expectation, Test, TestTurn } from '../format/test.ts';

/** Something wrong, as one conversation showed it. */
export interface Symptom {
  kind: 'dead-end' | 'loop' | 'invariant';
  /** The same for symptoms of one fault. */
  key: string;
  message: string;
  span?: Span;
  /** The conversation that shows it. Its last turn expects what a sound bot would do. */
  turns: TestTurn[];
  /** The invariant that it broke. */
  always: Expectation[];
}

export interface Finding extends Pick<Symptom, 'kind' | 'message' | 'span'> {
  /** How many conversations showed it. */
  runs: number;
  /** The length of the conversation before it was shrunk. */
  turnsBefore: number;
  test: Test;
  /** The test, as it ran with no key. */
  exchanges: Exchange[];
  /** It happened again without a model, and its test fails. */
  isReproduced: boolean;
}

/** The turns, the last of them with this expectation. */
export function endingIn(turns: TestTurn[], expectation: Expectation): TestTurn[] {
  return turns.map((turn) =>
    turn === turns.at(-1) ? { ...turn, expectations: [expectation] } : turn,
  );
}
