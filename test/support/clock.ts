import { onTestFinished, vi } from 'vitest';
import type { Conversation } from '../../src/index.ts';

/** Stops the clock until the test ends. */
export function fakeClock(now?: string) {
  vi.useFakeTimers({
    toFake: ['setTimeout', 'clearTimeout', 'Date'],
    now: now ? new Date(now) : Date.now(),
  });
  onTestFinished(() => void vi.useRealTimers());
}

/** What the bot says by itself while this much time passes. */
export async function during({ conversation }: { conversation: Conversation }, seconds: number) {
  const said: string[] = [];
  const stop = conversation.subscribe((event) => {
    if (event.type === 'message') said.push(event.text);
  });
  await vi.advanceTimersByTimeAsync(seconds * 1000);
  stop();
  return said;
}
