import type { Usage } from '../../engine/ports.ts';

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function tokenCounts({ input, output, cached }: Usage): string {
  return `${input} tokens in${cached > 0 ? ` (${cached} cached)` : ''}, ${output} out`;
}
