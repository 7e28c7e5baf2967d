import { Box, Static, Text, useCursor } from 'ink';
import { useLayoutEffect, useMemo, type ReactNode } from 'react';
import { printableLine } from '../../terminal/printable.ts';
import type { Composer } from '../composer.ts';
import type { ChatSession } from '../session.ts';
import type { ChatEntry } from '../transcript.ts';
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

export interface Viewport {
  size: Size;
  /** How many of the entries are on the terminal already. */
  written: number;
  onFrame: (frame: DrawnFrame) => void;
}

interface Props extends Viewport {
  session: ChatSession;
  /** Without one, only the finished entries are shown. */
  composer: Composer | undefined;
}

/** Finished entries are written once, into the terminal's own scrollback. */
export function ChatView(props: Props): ReactNode {
  const { session, composer, size, written } = props;
  const { entries } = session.transcript;
  return (
    <>
      <Static items={entries.slice(written)}>
        {(entry, index) => (
          <Text key={index}>
            {entryLines(entry, entries[written + index - 1], size.width).join('\n')}
          </Text>
        )}
      </Static>
      {composer && <Live {...props} composer={composer} />}
    </>
  );
}

/** Never taller than the screen: a row that has scrolled off it can't be drawn again. */
function Live({ session, composer, size, onFrame }: Props & { composer: Composer }): ReactNode {
  const { bot, transcript } = session;
  const { streamed, entries, isTracing } = transcript;
  const last = entries.at(-1);
  const message = useMemo(() => {
    const entry: ChatEntry = { type: 'message', text: streamed, sources: [] };
    return streamed === '' ? [] : entryLines(entry, last, size.width);
  }, [streamed, last, size.width]);

  const status = [...(isTracing ? ['trace'] : []), bot.name, bot.model ?? 'offline'].join(' · ');
  const prompt = promptLines(composer, printableLine(status), size);
  const all = [...message, ...activityLines(session, size.width), '', ...prompt.lines];
  const lines = all.slice(-size.height);
  const y = lines.length - prompt.lines.length + prompt.cursor.y;
  const cursor = { x: prompt.cursor.x, y: Math.max(y, 0) };
  useCursor().setCursorPosition(cursor);
  useLayoutEffect(() => onFrame({ entries: entries.length, lines, cursor }));

  return (
    <Box flexDirection="column">
      {lines.map((line, index) => (
        <Text key={index} wrap="truncate">
          {line || ' '}
        </Text>
      ))}
    </Box>
  );
}
