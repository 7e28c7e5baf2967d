import { useEffect, useState } from 'preact/hooks';
import { backOff, RequestRefused } from '../chat/http.ts';

export interface Loaded<T> {
  value?: T;
  error?: Error;
}

/**
 * Loads at once, and again whenever the returned function is called. Calls that come in a burst
 * share a load, and a slow query is repeated less often, so a busy server is not swamped.
 */
export function keepLoaded<T>(
  load: (signal: AbortSignal) => Promise<T>,
  onLoad: (loaded: Loaded<T>) => void,
  { signal, gapMs = 300 }: { signal: AbortSignal; gapMs?: number },
): () => void {
  let isStale = false;
  let isRunning = false;
  let value: T | undefined;
  const isOver = (): boolean => signal.aborted;

  async function run(): Promise<void> {
    isRunning = true;
    for (let failures = 0; isStale && !isOver();) {
      isStale = false;
      const start = performance.now();
      try {
        value = await load(signal);
        if (!isOver()) onLoad({ value });
        failures = 0;
        const ms = Math.max(gapMs, 3 * (performance.now() - start));
        await new Promise((resolve) => setTimeout(resolve, ms));
      } catch (error) {
        if (isOver()) break;
        if (error instanceof RequestRefused && error.isFinal) onLoad({ error });
        else {
          onLoad({ value, error: new Error('The server can’t be reached. Trying again…') });
          isStale = true;
          await backOff(failures++);
        }
      }
    }
    isRunning = false;
  }

  const refresh = (): void => {
    isStale = true;
    if (!isRunning) void run();
  };
  refresh();
  return refresh;
}

interface LoadOptions {
  /** Names what is loaded. Under another name, the old value is dropped. */
  name: string;
  /** Under another size, the old value stays until the new one is there. */
  size?: number;
  /** Subscribes to the changes that make it stale. */
  watch?: (refresh: () => void) => () => void;
  gapMs?: number;
}

export function useLoaded<T>(
  load: (signal: AbortSignal) => Promise<T>,
  { name, size, watch, gapMs }: LoadOptions,
): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T> & { name?: string }>({});
  useEffect(() => {
    const life = new AbortController();
    const options = { signal: life.signal, gapMs };
    const refresh = keepLoaded(load, (result) => setLoaded({ ...result, name }), options);
    const stop = watch?.(refresh);
    return () => {
      stop?.();
      life.abort();
    };
  }, [name, size]);
  return loaded.name === name ? loaded : {};
}
