import { Chalk, type ChalkInstance } from 'chalk';

export interface Looks {
  color: boolean;
}

/** Reports wrap at a fixed width, so that they read the same in a terminal, a log and vitest. */
export const WIDTH = 100;

export function paletteFor({ color }: Looks): ChalkInstance {
  return new Chalk({ level: color ? 1 : 0 });
}
