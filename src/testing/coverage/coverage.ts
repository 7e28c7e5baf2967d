import type { TurnEvent } from '../../engine/events.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { keysReachedBy, pointsOf, type Point } from './points.ts';

export type CountedPoint = Point & { hits: number };

/** Every point of a bot, with how often it was reached. */
export type Coverage = CountedPoint[];

export interface Tally {
  covered: number;
  total: number;
}

/** `bot` is the bot as it is written, without stand-ins. The events are of traced turns. */
export function coverageOf(bot: CompiledBot, events: Iterable<TurnEvent>): Coverage {
  const hits = new Map<string, number>();
  for (const event of events) {
    for (const key of keysReachedBy(bot, event)) hits.set(key, (hits.get(key) ?? 0) + 1);
  }
  return pointsOf(bot).map((point) => ({ ...point, hits: hits.get(point.key) ?? 0 }));
}

/** Each file's points, in the order of its lines. A file that several bots include counts once. */
export function byFile(coverage: Coverage): Map<string, Coverage> {
  const files = new Map<string, Map<string, CountedPoint>>();
  for (const point of coverage) {
    const points = files.get(point.span.file) ?? new Map<string, CountedPoint>();
    points.set(point.key, { ...point, hits: point.hits + (points.get(point.key)?.hits ?? 0) });
    files.set(point.span.file, points);
  }
  return new Map(
    [...files].map(([file, points]) => [
      file,
      [...points.values()].sort((a, b) => a.span.line - b.span.line),
    ]),
  );
}

export function tallyOf(coverage: Coverage, kind: Point['kind']): Tally {
  const points = coverage.filter((point) => point.kind === kind);
  return { covered: points.filter(({ hits }) => hits > 0).length, total: points.length };
}
