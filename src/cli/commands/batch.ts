import { setMaxListeners } from 'node:events';
import { listed, quote } from '../../diagnostics/report.ts';
import { UsageError } from '../../index.ts';
import { hidesInput } from '../../program/hidden.ts';
import { loadedBotOf } from '../../runtime/bot.ts';
import { printableLine } from '../../terminal/printable.ts';
import { readRows, type BatchRow } from '../batch/input.ts';
import { RowKeeper } from '../batch/kept.ts';
import { fileOutput, printedOutput } from '../batch/output.ts';
import { columnsFor, MESSAGE, runRow, type ColumnMap, type RowOutcome } from '../batch/row.ts';
import { EXIT } from '../exit.ts';
import { loaderOf, printWarnings, type RunFlags } from '../load.ts';

/** `troupe run --batch`: one fresh conversation for each row of a file. */
export async function batch(
  path: string,
  file: string,
  flags: RunFlags,
  signal: AbortSignal,
): Promise<void> {
  const { agent, language, session, concurrency = 1 } = flags;
  const rows = await readRows(file, (text) =>
    process.stderr.write(`warning: ${printableLine(text)}\n`),
  );
  const bot = await loaderOf(path, flags)();
  try {
    printWarnings(bot);
    const columns = columnsFor(bot.conversation({ agent, language, session, args: flags.arg }));
    const loaded = loadedBotOf(bot);
    checkColumns(file, rows, columns, hidesInput(loaded.bot));
    const format = { agent, keeper: new RowKeeper(loaded, agent, columns) };
    const output = flags.output ? fileOutput(flags.output, rows, format) : printedOutput(format);
    const pending = rows.filter((row) => !output.has(row));
    const progress = startProgress(rows.length, rows.length - pending.length);

    const queue = pending.values();
    const work = async (): Promise<void> => {
      for (const row of queue) {
        const outcome = signal.aborted ? undefined : await runRow(bot, row, columns, flags, signal);
        if (!outcome) return;
        output.write(row, outcome);
        progress.count(row.row, outcome);
        if (outcome.error !== undefined) process.exitCode ??= EXIT.fault;
      }
    };
    setMaxListeners(0, signal);
    await Promise.all(Array.from({ length: Math.min(concurrency, pending.length) }, work));
    output.close();
    progress.end();
  } finally {
    await bot.close();
  }
}

/** A misspelt or missing header should not cost a whole run. */
function checkColumns(
  file: string,
  rows: BatchRow[],
  columns: ColumnMap,
  mayHoldSecrets: boolean,
): void {
  const all = new Set(
    rows.flatMap((row) => (row.fault === undefined ? Object.keys(row.input) : [])),
  );
  const unused = [...all].filter((column) => columns(column) === undefined).map(quote);
  if (unused.length === 0) return;
  const names = listed(unused, 'and');
  if (unused.length === all.size) {
    // Without a header, the names are the first row's values.
    const found = mayHoldSecrets ? '' : `: it has ${names}`;
    throw new UsageError(
      `No column of ${file} is "${MESSAGE}" or an arg of the bot${found}. Rename one, or put a header on the first line.`,
    );
  }
  process.stderr.write(`note: not args, so only copied to the output: ${printableLine(names)}\n`);
}

/** Between two lines in a log. A terminal's one line changes with every row. */
const LOG_EVERY_MS = 2000;

interface BatchProgress {
  count: (row: number, outcome: RowOutcome) => void;
  end: () => void;
}

function startProgress(total: number, doneBefore: number): BatchProgress {
  const { stderr } = process;
  let [done, failed, escalations, loggedAt] = [doneBefore, 0, 0, Date.now()];
  const also = (count: number, words: string): string => (count > 0 ? `, ${count} ${words}` : '');
  const tally = (): string =>
    `${done} of ${total} rows${also(failed, 'failed')}${also(escalations, 'asked for a person')}`;
  const write = (text: string): void => {
    if (stderr.isTTY) {
      stderr.cursorTo(0);
      stderr.clearLine(0);
    }
    stderr.write(text);
  };
  if (doneBefore > 0) write(`Resuming after ${tally()}\n`);

  return {
    count(row, { error, completed, escalated }) {
      done += 1;
      if (escalated !== undefined) escalations += 1;
      if (error !== undefined) {
        failed += 1;
        const effect = completed
          ? ` This went through, so the row won't run again: ${completed.join(', ')}.`
          : '';
        write(`error: row ${row}: ${printableLine(error + effect)}\n`);
      }
      if (stderr.isTTY) write(tally());
      else if (done < total && Date.now() - loggedAt >= LOG_EVERY_MS) {
        loggedAt = Date.now();
        write(`${tally()}\n`);
      }
    },
    end: () => write(`${tally()}\n`),
  };
}
