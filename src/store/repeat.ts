import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Runs `step` after each pause of `ms`, even if it failed last time. Returns a function that stops
 * the loop and waits for a running step.
 */
export function repeat(
  ms: number,
  step: (stopping: AbortSignal) => unknown,
  { ref = true } = {},
): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const loop = async (): Promise<void> => {
    while (!signal.aborted) {
      await sleep(ms, undefined, { signal, ref })
        .then(() => step(signal))
        .catch(() => undefined);
    }
  };
  const stopped = loop();
  return () => {
    stopping.abort();
    return stopped;
  };
}
