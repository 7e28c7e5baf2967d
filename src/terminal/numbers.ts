import { counted } from '../diagnostics/report.ts';
import { printableLine } from './printable.ts';

const BAR_WIDTH = 20;

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

export function countedWithCommas(count: number, noun: string): string {
  return counted(count, noun, count.toLocaleString('en-US'));
}

export function tokenCounts(tokens: { input: number; output: number; cached: number }): string {
  const cached = tokens.cached > 0 ? ` (${tokens.cached.toLocaleString('en-US')} cached)` : '';
  return `${countedWithCommas(tokens.input, 'token')} in${cached}, ${tokens.output.toLocaleString('en-US')} out`;
}

export function progressLine({
  task,
  done,
  total,
}: {
  task: string;
  done: number;
  total: number;
}): string {
  const share = total > 0 ? Math.min(done / total, 1) : 1;
  const bar = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
  return `${bar} ${Math.floor(share * 100)}% ${printableLine(task)}`;
}
