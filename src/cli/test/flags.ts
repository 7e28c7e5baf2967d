import { UsageError } from '../../index.ts';
import type { BotFlags } from '../load.ts';
import type { CoverageFlags } from './coverage.ts';

export interface TestFlags extends Pick<BotFlags, 'model' | 'sandbox'>, CoverageFlags {
  filter?: string;
  agent?: string;
  watch?: boolean;
  concurrency?: number;
  format: 'text' | 'json' | 'github';
  junit?: string;
  record?: boolean;
  live?: boolean;
  repeat?: number;
  /** In percent. */
  minPassRate?: number;
  generate?: boolean;
  output?: string;
}

const MAX_REPEATS = 1000;

/** A flag that would do nothing is refused, so that nobody relies on it. */
export function checkFlags(flags: TestFlags): void {
  if (flags.output !== undefined && !flags.generate) {
    throw new UsageError('--output is for --generate. To keep the results, use --junit.');
  }
  if (flags.minPassRate !== undefined && flags.repeat === undefined) {
    throw new UsageError('--min-pass-rate needs several runs of each test. Add --repeat.');
  }
  if ((flags.repeat ?? 1) > MAX_REPEATS) {
    throw new UsageError(`--repeat may be ${MAX_REPEATS} at most.`);
  }
}
