import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Runs a step after each pause of `ms`. A step that fails is simply run again. Returns the way to
 * stop, which waits for a step under way.
 */
export function repeat(ms: number, step: () => unknown, { ref = true } = {}): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const loop = async (): Promise<void> => {
    while (!signal.aborted) {
      await sleep(ms, undefined, { signal, ref })
        .then(step)
        .catch(() => undefined);
    }
  };
  const stopped = loop();
  return () => {
    stopping.abort();
    return stopped;
  };
}
