import type { BotError } from '../../runtime/errors.ts';
import type { Test } from '../format/test.ts';
import type { TestResult } from '../result.ts';

/** All that one run of `troupe test` found. */
export interface Report {
  verdicts: Verdict[];
  /** Bots whose tests did not run, for an error in the bot or in a test file. */
  broken: { bot: string; error: BotError }[];
  /** Bots that have no tests. */
  untested: string[];
  texts: ReadonlyMap<string, string>;
  ms: number;
}

/** A test, over all of its runs. */
export interface Verdict {
  bot: string;
  file: string;
  test: Test;
  results: TestResult[];
  hasPassed: boolean;
}

/** The run to show for a test that did not pass. */
export function failedRunOf({ results, hasPassed }: Verdict): TestResult | undefined {
  return hasPassed ? undefined : results.find(({ failures }) => failures.length > 0);
}

export function timeOf(results: TestResult[]): number {
  return results.reduce((sum, { ms }) => sum + ms, 0);
}
