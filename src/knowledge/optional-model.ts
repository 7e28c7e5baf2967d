import { messageOfError } from '../diagnostics/thrown.ts';
import type { Work } from '../engine/ports.ts';

/** In milliseconds: a model that is down must not slow every question with its retries. */
const REST = 60_000;

type Attempt = <Result>(work: Work, use: () => Promise<Result>) => Promise<Result | undefined>;

/** Guards the uses of a model that search can do without. A failure warns once, and gives nothing. */
export function optionalModel(describeFailure: (reason: string) => string): Attempt {
  let failedAt: number | undefined;
  return async (work, use) => {
    if (failedAt !== undefined && Date.now() - failedAt < REST) return undefined;
    try {
      const result = await use();
      failedAt = undefined;
      return result;
    } catch (error) {
      work.signal.throwIfAborted();
      if (failedAt === undefined) work.warn(describeFailure(messageOfError(error)));
      failedAt = Date.now();
      return undefined;
    }
  };
}
