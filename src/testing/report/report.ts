import { Chalk, type ChalkInstance } from 'chalk';
import type { BotError } from '../../runtime/errors.ts';
import type { Test } from '../format/test.ts';
import type { TestResult } from '../result.ts';

/** Reports wrap at a fixed width, so that they read the same in a terminal, a log and vitest. */
export const WIDTH = 100;

/** All that one run of `troupe test` found. */
export interface TestReport {
  verdicts: TestVerdict[];
  /** Bots whose tests did not run, for an error in the bot or in a test file. */
  broken: { bot: string; error: BotError }[];
  /** Bots that have no tests. */
  untested: string[];
  texts: ReadonlyMap<string, string>;
  ms: number;
}

/** A test, over all of its runs. */
export interface TestVerdict {
  bot: string;
  file: string;
  test: Test;
  results: TestResult[];
  hasPassed: boolean;
}

/** The run to show for a test that did not pass. */
export function failedRunOf({ results, hasPassed }: TestVerdict): TestResult | undefined {
  return hasPassed ? undefined : results.find(({ failures }) => failures.length > 0);
}

export function timeOf(results: TestResult[]): number {
  return results.reduce((sum, { ms }) => sum + ms, 0);
}

export interface ReportOptions {
  color: boolean;
}

export function paletteFor({ color }: ReportOptions): ChalkInstance {
  return new Chalk({ level: color ? 1 : 0 });
}
