import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

/** The longest delay that a timer takes. Node runs a longer one at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Aborts the controller when the signal aborts, until the returned function is called. On Node 20,
 * `AbortSignal.any` would leave something of every use in a long-lived signal.
 */
export function forwardAbort(signal: AbortSignal, controller: AbortController): () => void {
  const abort = (): void => controller.abort(signal.reason);
  if (signal.aborted) abort();
  // Any number of calls may share the signal.
  setMaxListeners(0, signal);
  signal.addEventListener('abort', abort);
  return () => signal.removeEventListener('abort', abort);
}

/**
 * Rejects the moment that the signal aborts, even if `work` goes on. The work gets a signal of its
 * own, because some libraries never remove their listeners.
 */
export async function abortable<T>(
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const inner = new AbortController();
  const aborted = new Promise<never>((_, reject) => inner.signal.addEventListener('abort', reject));
  const unlink = forwardAbort(signal, inner);
  try {
    return await Promise.race([aborted, work(inner.signal)]);
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    unlink();
  }
}

export async function waitAtMost(ms: number, work: Promise<unknown>): Promise<void> {
  const finished = new AbortController();
  const delay = Math.min(Math.max(ms, 0), MAX_TIMER_MS);
  await Promise.race([work, sleep(delay, undefined, { signal: finished.signal })]);
  finished.abort();
}
