import type { Random } from '../samples/text-matching.ts';

/** Numbers from 0 up to 1: a Weyl sequence through an integer hash. Each run has its own. */
export function seeded(seed: number, run: number): Random {
  let count = mixed(mixed(seed) + run);
  return () => mixed((count += 0x9e3779b9)) / 2 ** 32;
}

function mixed(number: number): number {
  const once = Math.imul(number ^ (number >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
