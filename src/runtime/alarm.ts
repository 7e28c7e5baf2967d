import type { State } from '../engine/state.ts';

const LONGEST_TIMEOUT = 2 ** 31 - 1;

/** Calls `ring` when the state's timer is due. It keeps no process alive. */
export function alarmFor({ timer }: State, ring: (at: number) => void): NodeJS.Timeout | undefined {
  if (!timer) return undefined;
  const ms = Math.min(Math.max(timer.at - Date.now(), 0), LONGEST_TIMEOUT);
  return setTimeout(ring, ms, timer.at).unref();
}
