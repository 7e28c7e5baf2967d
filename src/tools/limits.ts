import type { Limits } from '../program/settings.ts';
import { MAX_TIMER_MS } from '../system/async.ts';

/** Says which limit was exceeded and how to raise it, as a sentence without its subject. */
export function describeExceededLimit(
  limit: 'time' | 'memory' | 'output',
  limits: Limits,
  consequence = '',
): string {
  const { key, value, unit } = {
    time: { key: 'seconds', value: limits.seconds, unit: 's' },
    memory: { key: 'memory_mb', value: limits.memoryMb, unit: 'MB' },
    output: { key: 'output_kb', value: limits.outputKb, unit: 'KB' },
  }[limit];
  return (
    `went over the ${limit} limit of ${value} ${unit}${consequence}. ` +
    `To raise it, add \`limits: {${key}: ${value * 2}}\` to the bot.`
  );
}

export function timeoutMs(seconds: number): number {
  return Math.min(seconds * 1000, MAX_TIMER_MS);
}

/** V8 does a full garbage collection only near its own heap limit, so it is told of ours. */
export function heapFlag({ memoryMb }: Limits): string {
  return `--max-old-space-size=${Math.ceil(memoryMb)}`;
}
