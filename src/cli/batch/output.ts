import {
  appendFileSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../index.ts';
import { isJsonObject, parseJson } from '../../json/json.ts';
import { printableJson } from '../../terminal/printable.ts';
import type { BatchRow } from './input.ts';
import type { RowKeeper } from './kept.ts';
import type { RowOutcome } from './row.ts';

const VERSION = 1;
const LINE_START = `{"version":${VERSION},"row":`;
const OTHER_INPUT = 'was made from other input than this batch';

export interface BatchOutput {
  /** Whether an earlier run has completed this row. */
  has: (row: BatchRow) => boolean;
  write: (row: BatchRow, outcome: RowOutcome) => void;
  close: () => void;
}

/** What the lines of one batch share. */
export interface LineFormat {
  agent: string | undefined;
  keeper: RowKeeper;
}

function lineOf(
  row: BatchRow,
  { agent, keeper }: LineFormat,
  { message, ...outcome }: RowOutcome,
): string {
  const kept = keeper.keep(row, message);
  return `${printableJson({ version: VERSION, row: row.row, ...(agent && { agent }), ...kept, ...outcome })}\n`;
}

/** Prints each row once all before it are printed. */
export function printedOutput(format: LineFormat): BatchOutput {
  const early = new Map<number, string>();
  let next = 1;
  return {
    has: () => false,
    write(row, outcome) {
      early.set(row.row, lineOf(row, format, outcome));
      for (let line = early.get(next); line !== undefined; line = early.get(next)) {
        process.stdout.write(line);
        early.delete(next);
        next += 1;
      }
    },
    close: () => undefined,
  };
}

/** Appends each row as it ends, so that a kill loses none, and puts them in order on closing. */
export function fileOutput(file: string, rows: BatchRow[], format: LineFormat): BatchOutput {
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
    throw new UsageError(`The output ${file} is not an ordinary file. Name one.`);
  }
  appendFileSync(file, '');
  const path = realpathSync(file);
  const lines = finishedLines(file, rows, format);
  const rewrite = (): void => {
    const draft = `${path}.${process.pid}.tmp`;
    const text = rows.map(({ row }) => lines.get(row) ?? '').join('');
    writeFileSync(draft, text, { mode: statSync(path).mode, flush: true });
    renameSync(draft, path);
  };
  rewrite();
  return {
    has: ({ row }) => lines.has(row),
    write(row, outcome) {
      const line = lineOf(row, format, outcome);
      appendFileSync(path, line);
      lines.set(row.row, line);
    },
    close: rewrite,
  };
}

/** The lines of the rows that succeeded or had an effect. Throws unless the whole file is this batch's own. */
function finishedLines(
  file: string,
  rows: BatchRow[],
  { agent, keeper }: LineFormat,
): Map<number, string> {
  const refusal = (at: number, cause: string): UsageError =>
    new UsageError(`Can't resume ${file}: line ${at + 1} ${cause}. Name another --output.`);
  const lines = readFileSync(file, 'utf8')
    .replace(/^\ufeff/, '')
    .split('\n');
  const finished = new Map<number, string>();
  let hasMatch = false;
  let firstChanged: number | undefined;

  for (const [at, line] of lines.entries()) {
    const saved = parseJson(line);
    const isTorn =
      at === lines.length - 1 &&
      saved === undefined &&
      LINE_START.startsWith(line.slice(0, LINE_START.length));
    if (isTorn || line.trim() === '') continue;
    if (
      !isJsonObject(saved) ||
      typeof saved.version !== 'number' ||
      typeof saved.row !== 'number'
    ) {
      throw refusal(at, 'is not the output of a batch');
    }
    if (saved.version !== VERSION) {
      throw refusal(at, `has format ${saved.version}, and this Troupe reads ${VERSION}`);
    }
    if (saved.agent !== agent) throw refusal(at, 'was made by another agent');
    const row = rows[saved.row - 1];
    const isSame =
      row !== undefined &&
      (typeof saved.fingerprint === 'string'
        ? keeper.isFingerprintOf(saved.fingerprint, row)
        : isDeepStrictEqual(saved.input, parseJson(JSON.stringify(row.input))));
    if (isSame === undefined) throw refusal(at, 'was sealed with another TROUPE_SECRET_KEY');
    const runsAgain = saved.error !== undefined && saved.completed === undefined;
    if (isSame) hasMatch = true;
    else if (row && runsAgain) firstChanged ??= at;
    else throw refusal(at, OTHER_INPUT);
    if (!runsAgain) finished.set(saved.row, `${line}\n`);
  }
  // A row that failed may have been edited since. That is allowed only if another row matches.
  if (firstChanged !== undefined && !hasMatch) throw refusal(firstChanged, OTHER_INPUT);
  return finished;
}
