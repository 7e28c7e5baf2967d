import { progressLine } from '../../terminal/numbers.ts';
import { style } from '../../terminal/style.ts';
import { clip, hangingIndent, indent, wrapStyled } from '../../terminal/wrap.ts';
import type { ChatSession } from '../session.ts';
import { callText } from './entry-lines.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const SPINNER_MS = 80;

/** The running tools, and how long the turn has taken. */
export function activityLines(session: ChatSession, width: number): string[] {
  const doing = status(session);
  if (doing === undefined) return [];
  const { transcript } = session;
  const frame = Math.floor(performance.now() / SPINNER_MS) % SPINNER.length;
  const spinner = style.cyan(`${SPINNER.charAt(frame)} `);
  const calls = transcript.running.flatMap((call) =>
    indent(hangingIndent(wrapStyled(callText(call), width - 4), spinner)),
  );
  const gap = calls.length > 0 && transcript.entries.at(-1)?.type === 'message' ? [''] : [];
  return [...gap, ...calls, '', spinner + style.dim(clip(doing, width - 2))];
}

function status({ turn, transcript }: ChatSession): string | undefined {
  if (turn?.abort.signal.aborted) return 'Stopping';
  if (transcript.progress) return progressLine(transcript.progress);
  if (turn) {
    const seconds = Math.floor((performance.now() - turn.startedAt) / 1000);
    return `Working · ${seconds} s · Esc interrupts`;
  }
  if (transcript.isMidTurn) return 'Working';
  return transcript.held.length > 0 ? 'A question follows when you stop typing' : undefined;
}
