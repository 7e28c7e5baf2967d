import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import stringWidth from 'string-width';
import writeFileAtomic from 'write-file-atomic';
import { printableLine } from '../../terminal/printable.ts';
import {
  byFile,
  coverageOf,
  KINDS,
  tallyOf,
  type Coverage,
  type CoveragePoint,
  type Tally,
} from '../../testing/coverage/coverage.ts';
import { lcovOf } from '../../testing/coverage/lcov.ts';
import type { TestResult } from '../../testing/result.ts';
import type { Suite } from '../../testing/suite.ts';

export interface CoverageFlags {
  coverage?: boolean;
  lcov?: string;
  /** In percent. */
  minCoverage?: number;
}

const PLURALS = { agent: 'agents', route: 'routes', step: 'steps', branch: 'branches' };

/** Does what the flags ask for. False when a kind of point falls short of the threshold. */
export async function reportCoverage(
  runs: { runnable: Suite['runnable']; results: TestResult[] }[],
  { coverage, lcov, minCoverage }: CoverageFlags,
  stream: NodeJS.WritableStream,
): Promise<boolean> {
  const print = (lines: string[]): void => void stream.write(`${lines.join('\n')}\n`);
  const hasTable = coverage === true || minCoverage !== undefined;
  if (!hasTable && lcov === undefined) return true;
  const files = byFile(
    runs.flatMap(({ runnable, results }) => {
      const events = results.flatMap(({ exchanges }) => exchanges.flatMap(({ events }) => events));
      return coverageOf(runnable.bot, events);
    }),
  );
  const all = [...files.values()].flat();
  if (hasTable) print(['', ...tableOf(files, all), ...waysNotTaken(all)]);
  if (lcov !== undefined) await writeLcov(lcov, lcovOf(files));

  const shortfalls = minCoverage === undefined ? [] : shortfallsOf(all, minCoverage);
  if (shortfalls.length > 0) print(['', ...shortfalls]);
  return shortfalls.length === 0;
}

function tableOf(files: ReadonlyMap<string, Coverage>, all: Coverage): string[] {
  const cells = (points: Coverage, show: (tally: Tally) => string): string[] =>
    KINDS.map((kind) => tallyOf(points, kind)).map((tally) => (tally.total ? show(tally) : '-'));
  return aligned([
    ['file', ...KINDS.map((kind) => PLURALS[kind]), 'uncovered lines'],
    ...[...files].map(([file, points]) => [
      printableLine(file),
      ...cells(points, ({ covered, total }) => `${covered}/${total}`),
      uncoveredLines(points),
    ]),
    ['all', ...cells(all, percentOf), ''],
  ]);
}

/** The numbers go to the right of their columns. */
function aligned(rows: string[][]): string[] {
  const widthAt = (column: number): number =>
    Math.max(...rows.map((row) => stringWidth(row[column] ?? '')));
  return rows.map((row) =>
    row
      .map((cell, column) => {
        const gap = ' '.repeat(widthAt(column) - stringWidth(cell));
        return column === 0 || column === row.length - 1 ? cell + gap : gap + cell;
      })
      .join('  ')
      .trimEnd(),
  );
}

/** Such as `4, 9-12`. A range has no covered line inside it. */
function uncoveredLines(points: Coverage): string {
  const missed = new Set(points.filter(({ hits }) => hits === 0).map(({ span }) => span.line));
  const ranges: { first: number; last: number }[] = [];
  let previous = 0;
  for (const line of new Set(points.map(({ span }) => span.line))) {
    const open = ranges.at(-1);
    if (missed.has(line) && open?.last === previous) open.last = line;
    else if (missed.has(line)) ranges.push({ first: line, last: line });
    previous = line;
  }
  return ranges.map(({ first, last }) => (first === last ? first : `${first}-${last}`)).join(', ');
}

/** If the tests took one branch of a line, its number alone doesn't say which is missing. */
function waysNotTaken(all: Coverage): string[] {
  const placeOf = ({ span }: CoveragePoint): string => `${span.file}:${span.line}`;
  const reached = new Set(all.filter(({ hits }) => hits > 0).map(placeOf));
  const notes = all.flatMap((point) => {
    const way = point.hits === 0 && reached.has(placeOf(point)) ? missingWay(point) : undefined;
    return way === undefined ? [] : [printableLine(`${placeOf(point)}: ${way}`)];
  });
  return notes.length > 0 ? ['', ...notes] : [];
}

function missingWay(point: CoveragePoint): string | undefined {
  if (point.kind === 'route') return `"${point.agent}" never routed to "${point.to}"`;
  if (point.kind === 'guard') return `"requires" never ${point.taken ? 'held' : 'failed'}`;
  if (point.kind !== 'branch') return undefined;
  const { step, taken } = point;
  if (step.op === 'jump') return `"next" never ${taken ? 'jumped' : 'ran out of tries'}`;
  if (step.op === 'ask') return `"until" never ${taken ? 'accepted' : 'refused'} an answer`;
  if (step.op === 'awaitEvent')
    return taken ? 'the event never came in time' : '"within" never ran out';
  if (step.op === 'escalate' || step.op === 'work')
    return taken ? 'no person ever gave the conversation back' : '"within" never ran out';
  return `the condition was never ${taken}`;
}

function shortfallsOf(all: Coverage, least: number): string[] {
  return KINDS.flatMap((kind) => {
    const tally = tallyOf(all, kind);
    if (tally.covered * 100 >= least * tally.total) return [];
    const found = `${tally.covered} of ${tally.total} ${PLURALS[kind]} (${percentOf(tally)})`;
    return [`The tests cover ${found}, and --min-coverage asks for ${least}%.`];
  });
}

/** Rounded down, so that 100% means all. */
function percentOf({ covered, total }: Tally): string {
  return `${Math.floor((covered * 1000) / total) / 10}%`;
}

async function writeLcov(path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, text);
  } catch (cause) {
    const code = cause instanceof Error && 'code' in cause ? ` (${String(cause.code)})` : '';
    throw new Error(`can't write ${path}${code}. Give --lcov a file that can be written.`, {
      cause,
    });
  }
}
