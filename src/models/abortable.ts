/**
 * Rejects the moment that the signal does. OpenAI's SDK would sleep through it between retries, and
 * never takes its listener off the signal that it is given.
 */
export async function abortable<T>(
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const inner = new AbortController();
  const aborted = new Promise<never>((_, reject) => inner.signal.addEventListener('abort', reject));
  const abort = (): void => inner.abort();
  signal.addEventListener('abort', abort);
  try {
    return await Promise.race([aborted, work(inner.signal)]);
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    signal.removeEventListener('abort', abort);
  }
}
