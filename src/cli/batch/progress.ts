import { printableLine } from '../../terminal/printable.ts';
import type { Outcome } from './row.ts';

/** Between two lines in a log. A terminal's one line changes with every row. */
const LOG_EVERY_MS = 2000;

export interface Progress {
  count: (row: number, outcome: Outcome) => void;
  end: () => void;
}

export function startProgress(total: number, doneBefore: number): Progress {
  const { stderr } = process;
  let [done, failed, loggedAt] = [doneBefore, 0, Date.now()];
  const tally = (): string => `${done} of ${total} rows${failed > 0 ? `, ${failed} failed` : ''}`;
  const write = (text: string): void => {
    if (stderr.isTTY) {
      stderr.cursorTo(0);
      stderr.clearLine(0);
    }
    stderr.write(text);
  };
  if (doneBefore > 0) write(`Resuming after ${tally()}\n`);

  return {
    count(row, { error }) {
      done += 1;
      if (error !== undefined) {
        failed += 1;
        write(`error: row ${row}: ${printableLine(error)}\n`);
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
