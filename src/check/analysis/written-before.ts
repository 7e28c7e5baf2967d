import type { Paths } from './paths.ts';
import type { Slot } from './writes.ts';

/** Whether some path to the point writes the slot first. Undefined where no path leads. */
export type WrittenBefore<Node> = (point: Node, slot: Slot) => boolean | undefined;

/** A forward analysis with a bit for each slot. In reverse postorder it converges in a few passes. */
export function writtenBefore<Node>(
  start: Node,
  paths: Paths<Node>,
  slotsWrittenAt: (point: Node) => Slot[],
): WrittenBefore<Node> {
  const places = new Map<Slot, bigint>();
  const bitOf = (slot: Slot): bigint => {
    const place = places.get(slot) ?? BigInt(places.size);
    places.set(slot, place);
    return 1n << place;
  };
  const points = reversePostorder(start, paths).map((point) => ({
    point,
    writes: slotsWrittenAt(point).reduce((bits, slot) => bits | bitOf(slot), 0n),
  }));

  const before = new Map([[start, 0n]]);
  const stale = new Set([start]);
  while (stale.size > 0) {
    for (const { point, writes } of points) {
      if (!stale.delete(point)) continue;
      const after = (before.get(point) ?? 0n) | writes;
      for (const next of paths.get(point) ?? []) {
        const known = before.get(next);
        const merged = known === undefined ? after : known | after;
        if (merged === known) continue;
        before.set(next, merged);
        stale.add(next);
      }
    }
  }
  return (point, slot) => {
    const bits = before.get(point);
    return bits === undefined ? undefined : (bits & bitOf(slot)) !== 0n;
  };
}

function reversePostorder<Node>(start: Node, paths: Paths<Node>): Node[] {
  const visit = (point: Node): { point: Node; rest: Node[] } => ({
    point,
    rest: [...(paths.get(point) ?? [])],
  });
  const order: Node[] = [];
  const seen = new Set([start]);
  const stack = [visit(start)];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const next = top.rest.pop();
    if (next === undefined) {
      order.push(top.point);
      stack.pop();
    } else if (!seen.has(next)) {
      seen.add(next);
      stack.push(visit(next));
    }
  }
  return order.reverse();
}
