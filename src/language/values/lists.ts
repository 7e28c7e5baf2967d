import type { Found } from './spans.ts';

const MOST_READINGS = 8;

/** All the items as one list. A list with too many readings to offer is not found. */
export function findList(items: Found[]): Found[] {
  const [first, last] = [items[0], items.at(-1)];
  const count = items.reduce((product, { readings }) => product * readings.length, 1);
  if (!first || !last || count > MOST_READINGS) return [];

  const readings = Array.from({ length: count }, (_, combination) => {
    let rest = combination;
    const chosen = items.flatMap(({ readings: options }) => {
      const option = options[rest % options.length];
      rest = Math.floor(rest / options.length);
      return option ?? [];
    });
    return {
      value: chosen.map(({ value }) => value),
      title: chosen.map(({ title }) => title).join('; '),
    };
  });
  return [{ start: first.start, end: last.end, readings }];
}
