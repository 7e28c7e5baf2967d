/** Gives numbers from 0 up to 1, as `Math.random` does. */
export type Random = () => number;

/** A random item, or without `random` the first. */
export function oneOf<Item>(items: readonly Item[], random?: Random): Item | undefined {
  return items[Math.floor((random?.() ?? 0) * items.length)];
}

/** Numbers from 0 up to 1: a Weyl sequence through an integer hash. Each `run` gets its own sequence. */
export function seeded(seed: number, run = 0): Random {
  let count = hash(hash(seed) + run);
  return () => hash((count += 0x9e3779b9)) / 2 ** 32;
}

function hash(number: number): number {
  const once = Math.imul(number ^ (number >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
