import { Box, Static, Text, useCursor } from 'ink';
import { useMemo, type ReactNode } from 'react';
import type { Composer } from '../composer.ts';
import type { Entry } from '../entry.ts';
import type { Session } from '../session.ts';
import { printableLine } from '../text/printable.ts';
import { activityLines } from './activity-lines.ts';
import { entryLines } from './entry-lines.ts';
import { promptLines } from './prompt-lines.ts';

export interface Size {
  width: number;
  height: number;
}

interface Props {
  session: Session;
  /** Without one, only the finished entries are shown. */
  composer: Composer | undefined;
  size: Size;
}

/** Finished entries are written once, into the terminal's own scrollback. */
export function ChatView({ session, composer, size }: Props): ReactNode {
  const { entries } = session.transcript;
  return (
    <>
      <Static items={entries}>
        {(entry, index) => (
          <Text key={index}>{entryLines(entry, entries[index - 1], size.width).join('\n')}</Text>
        )}
      </Static>
      {composer && <Live session={session} composer={composer} size={size} />}
    </>
  );
}

/** Never taller than the screen: a row that has scrolled off it can't be drawn again. */
function Live({ session, composer, size }: Props & { composer: Composer }): ReactNode {
  const { bot, transcript } = session;
  const { streamed, entries, isTracing } = transcript;
  const last = entries.at(-1);
  const message = useMemo(() => {
    const entry: Entry = { type: 'message', text: streamed, sources: [] };
    return streamed === '' ? [] : entryLines(entry, last, size.width);
  }, [streamed, last, size.width]);

  const status = [...(isTracing ? ['trace'] : []), bot.name, bot.model ?? 'offline'].join(' · ');
  const prompt = promptLines(composer, printableLine(status), size);
  const all = [...message, ...activityLines(session, size.width), '', ...prompt.lines];
  const lines = all.slice(-size.height);
  const y = lines.length - prompt.lines.length + prompt.cursor.y;
  useCursor().setCursorPosition({ x: prompt.cursor.x, y: Math.max(y, 0) });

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
