import { setTimeout as sleep } from 'node:timers/promises';

export type Memory = Record<'heap, MB' | 'RSS, MB', string>;

export async function memoryInUse(): Promise<Memory> {
  if (!globalThis.gc) throw new Error('Run this with node --expose-gc.');
  // Native memory is freed by finalisers, which run after a collection.
  for (let round = 0; round < 3; round += 1) {
    globalThis.gc();
    await sleep(50);
  }
  const { heapUsed, rss } = process.memoryUsage();
  return { 'heap, MB': (heapUsed / 1e6).toFixed(1), 'RSS, MB': (rss / 1e6).toFixed(0) };
}

// Imported into a server's process, it answers the benchmark's questions.
process.on('message', () => void memoryInUse().then((memory) => process.send?.(memory)));
