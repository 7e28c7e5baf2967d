import type { Limits } from '../program/settings.ts';

/** A limit that was passed, as the rest of a sentence, and the YAML that would raise it. */
export function overLimit(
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
