import type { Condition } from '../trust/conditions.ts';
import { PARTIES, type Party } from '../trust/inflow.ts';

/** One way in which a bot can do more than before. */
export interface Widening {
  /** A stable name, such as `new-caller`. */
  kind: string;
  message: string;
}

/** How `now` falls short of `before`, or undefined if it is as strict. */
export type Weakening = (
  now: Condition,
  before: Condition,
  given?: Condition,
) => string | undefined;

export function widening(kind: string, message: string): Widening {
  return { kind, message };
}

export function named<Item extends { name: string }>(
  items: Item[],
  name: string,
): Item | undefined {
  return items.find((item) => item.name === name);
}

/** A fixed value is trusted as much as the host's. */
export function distrustOf(parties: Party[]): number {
  return Math.max(PARTIES.indexOf('host'), ...parties.map((party) => PARTIES.indexOf(party)));
}
