export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

export function tokenCounts(tokens: { input: number; output: number; cached: number }): string {
  const cached = tokens.cached > 0 ? ` (${tokens.cached.toLocaleString('en-US')} cached)` : '';
  return `${counted(tokens.input, 'token')} in${cached}, ${tokens.output.toLocaleString('en-US')} out`;
}
