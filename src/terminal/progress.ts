import { printableLine } from './printable.ts';

const WIDTH = 20;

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
  const bar = '█'.repeat(Math.round(share * WIDTH)).padEnd(WIDTH, '░');
  return `${bar} ${Math.floor(share * 100)}% ${printableLine(task)}`;
}
