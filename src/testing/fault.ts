import type { Span } from '../diagnostics/diagnostic.ts';
import { HostError } from '../engine/errors.ts';

/** Why a test failed. */
export interface Failure {
  /** One sentence or two: what is wrong, and the remedy where there is one. */
  message: string;
  span?: Span;
  /** Two texts, to be shown as their difference. */
  difference?: { expected: string; actual: string };
}

/** Thrown by a stand-in or a recording that has no answer. It ends the turn, and fails the test. */
export class TestFault extends HostError {
  override name = 'TestFault';
  readonly failure: Failure;

  constructor(message: string, more: Omit<Failure, 'message'> = {}) {
    super(message);
    this.failure = { message, ...more };
  }
}
