import { setMaxListeners } from 'node:events';
import { listed, quote } from '../../diagnostics/report.ts';
import { UsageError } from '../../index.ts';
import { printableLine } from '../../terminal/printable.ts';
import { readRows, type Row } from '../batch/input.ts';
import { fileOutput, printedOutput } from '../batch/output.ts';
import { startProgress } from '../batch/progress.ts';
import { columnsFor, MESSAGE, runRow, type Columns } from '../batch/row.ts';
import { EXIT } from '../exit.ts';
import { loaderOf, printWarnings } from '../load.ts';
import type { RunFlags } from '../run/flags.ts';

/** `troupe run --batch`: one fresh conversation for each row of a file. */
export async function batch(
  path: string,
  file: string,
  flags: RunFlags,
  signal: AbortSignal,
): Promise<void> {
  const { agent, concurrency = 1 } = flags;
  const rows = await readRows(file, (text) =>
    process.stderr.write(`warning: ${printableLine(text)}\n`),
  );
  const bot = await loaderOf(path, flags)();
  try {
    printWarnings(bot);
    const columns = columnsFor(bot.conversation({ agent, args: flags.arg }));
    checkColumns(file, rows, columns);
    const output = flags.output ? fileOutput(flags.output, rows, agent) : printedOutput(agent);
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
function checkColumns(file: string, rows: Row[], columns: Columns): void {
  const all = new Set(
    rows.flatMap((row) => (row.fault === undefined ? Object.keys(row.input) : [])),
  );
  const unused = [...all].filter((column) => columns(column) === undefined).map(quote);
  if (unused.length === 0) return;
  const names = listed(unused, 'and');
  if (unused.length === all.size) {
    throw new UsageError(
      `No column of ${file} is "${MESSAGE}" or an arg of the bot: it has ${names}. Rename one, or put a header on the first line.`,
    );
  }
  process.stderr.write(`note: not args, so only copied to the output: ${printableLine(names)}\n`);
}
