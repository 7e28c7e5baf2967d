import type { Work } from '../engine/ports.ts';

/**
 * Runs a slow job once for all callers. Each caller gets its progress and warnings, and may abort.
 * The job is aborted when no caller is left. After an abort or a failure, the next call restarts
 * it.
 */
export function singleFlight<Result>(
  job: (work: Work) => Promise<Result>,
): (work: Work) => Promise<Result> {
  const waiting = new Set<Work>();
  let run: { stop: AbortController; result: Promise<Result> } | undefined;
  let finished: { result: Result } | undefined;
  let previousRun: Promise<unknown> = Promise.resolve();

  function start(): NonNullable<typeof run> {
    const stop = new AbortController();
    const result = previousRun.then(() =>
      job({
        signal: stop.signal,
        warn: (message) => waiting.forEach((each) => each.warn(message)),
        progress: (...report) => waiting.forEach((each) => each.progress(...report)),
      }),
    );
    previousRun = result.then(
      (value) => (finished = { result: value }),
      () => undefined,
    );
    return { stop, result };
  }

  return async (work) => {
    work.signal.throwIfAborted();
    if (finished) return finished.result;
    const waiter = { ...work };
    waiting.add(waiter);
    const { stop, result } = (run ??= start());
    let leave = (): void => undefined;
    const left = new Promise<void>((resolve) => (leave = resolve));
    work.signal.addEventListener('abort', leave);
    try {
      await Promise.race([result, left]);
      work.signal.throwIfAborted();
      return await result;
    } finally {
      work.signal.removeEventListener('abort', leave);
      waiting.delete(waiter);
      if (waiting.size === 0) {
        stop.abort();
        run = undefined;
      }
    }
  };
}
