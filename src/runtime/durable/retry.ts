import { setTimeout as sleep } from 'node:timers/promises';
import { StoreUnavailable } from '../../store/errors.ts';

const LONGEST_PAUSE_MS = 1000;

/** Waits out a store that is down, for as long as it takes or until the signal aborts. */
export async function retryWhileUnavailable<T>(
  use: () => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  for (let pause = 50; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      return await use();
    } catch (error) {
      if (!(error instanceof StoreUnavailable)) throw error;
    }
    // Spread out, or every turn would greet the returning database at once.
    await sleep(pause * (0.5 + Math.random()), undefined, { signal });
  }
}
