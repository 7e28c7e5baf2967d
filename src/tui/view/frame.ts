import { printableLine } from '../../terminal/printable.ts';
import type { Composer } from '../composer.ts';
import type { ChatSession } from '../session.ts';
import { activityLines } from './activity-lines.ts';
import { entryLines } from './entry-lines.ts';
import { promptLines } from './prompt-lines.ts';

export interface Size {
  width: number;
  height: number;
}

/** What has been drawn: a number of finished entries, and below them the live rows. */
export interface DrawnFrame {
  entries: number;
  lines: string[];
  cursor: { x: number; y: number };
}

/** The message that is still arriving. */
export function streamedLines({ transcript }: ChatSession, width: number): string[] {
  const { streamed, entries } = transcript;
  if (streamed === '') return [];
  return entryLines({ type: 'message', text: streamed, sources: [] }, entries.at(-1), width);
}

/** Never taller than the screen: a row that has scrolled off it can't be drawn again. */
export function frameOf(
  session: ChatSession,
  composer: Composer,
  size: Size,
  streamed: string[],
): DrawnFrame {
  const { bot, transcript } = session;
  const status = [...(transcript.isTracing ? ['trace'] : []), bot.name, bot.model ?? 'offline'];
  const prompt = promptLines(composer, printableLine(status.join(' · ')), size);
  const all = [...streamed, ...activityLines(session, size.width), '', ...prompt.lines];
  const lines = all.slice(-size.height);
  const y = lines.length - prompt.lines.length + prompt.cursor.y;
  const cursor = { x: prompt.cursor.x, y: Math.max(y, 0) };
  return { entries: transcript.entries.length, lines, cursor };
}
