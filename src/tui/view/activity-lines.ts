import type { Session } from '../session.ts';
import { style } from '../text/style.ts';
import { clip, hang, indent, wrapStyled } from '../text/wrap.ts';
import { callText } from './entry-lines.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const SPINNER_MS = 80;

/** What the bot is at: the tools that run, and how long the turn has taken. */
export function activityLines({ turn, transcript }: Session, width: number): string[] {
  if (!turn && transcript.held.length === 0) return [];
  const now = performance.now();
  const spinner = style.cyan(`${SPINNER.charAt(Math.floor(now / SPINNER_MS) % SPINNER.length)} `);
  const calls = transcript.running.flatMap((call) =>
    indent(hang(wrapStyled(callText(call), width - 4), spinner)),
  );
  const seconds = turn ? Math.floor((now - turn.startedAt) / 1000) : 0;
  const doing = !turn
    ? 'A question follows when you stop typing'
    : turn.abort.signal.aborted
      ? 'Stopping'
      : `Working · ${seconds} s · Esc interrupts`;
  const gap = calls.length > 0 && transcript.entries.at(-1)?.type === 'message' ? [''] : [];
  return [...gap, ...calls, '', spinner + style.dim(clip(doing, width - 2))];
}
