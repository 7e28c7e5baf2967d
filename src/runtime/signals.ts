/**
 * Runs `work` with a signal that aborts when any of these does. `AbortSignal.any` would leak: on
 * Node 20, a long-lived signal keeps every signal that was made from it.
 */
export async function withAnySignal<T>(
  signals: (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const any = new AbortController();
  const abort = (): void => any.abort();
  for (const signal of signals) {
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
  }
  try {
    return await work(any.signal);
  } finally {
    for (const signal of signals) signal?.removeEventListener('abort', abort);
  }
}
