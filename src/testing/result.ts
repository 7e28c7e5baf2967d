import type { Json } from '../json/json.ts';
import type { Exchange } from './conversation.ts';
import type { Failure } from './fault.ts';
import type { Test } from './format/test.ts';

export interface TestResult {
  test: Test;
  /** The conversation, up to the turn that failed. */
  exchanges: Exchange[];
  /** Empty when it passed. */
  failures: Failure[];
  /** The values that the bot hid. A report that quotes the test's file leaves them out. */
  secrets?: Json[];
  /** Where the model's answers came from. */
  model?: 'offline' | 'scripted' | 'replayed' | 'recorded' | 'live';
  ms: number;
}

export function hasPassed({ failures }: TestResult): boolean {
  return failures.length === 0;
}

export function passesIn(results: TestResult[]): number {
  return results.filter(hasPassed).length;
}
