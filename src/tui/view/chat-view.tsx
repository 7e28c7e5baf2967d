import { Box, Static, Text, useCursor, render } from 'ink';
import { useLayoutEffect, useMemo, type ReactNode } from 'react';
import type { Composer } from '../composer.ts';
import type { ChatSession } from '../session.ts';
import { entryLines } from './entry-lines.ts';
import { frameOf, streamedLines, type DrawnFrame, type Size } from './frame.ts';

export interface ChatProps {
  session: ChatSession;
  /** Without one, only the finished entries are shown. */
  composer: Composer | undefined;
  size: Size;
  /** How many of the entries are on the terminal already. */
  written: number;
  onFrame: (frame: DrawnFrame) => void;
}

export interface RunningInk {
  draw(props: ChatProps): void;
  /** Erases the live rows. */
  stop(): void;
  /** Nothing that it writes from now on reaches the terminal. */
  mute(): void;
}

/** `erase` goes out with Ink's first write, so that the terminal is never blank in between. */
export function startInk(props: ChatProps, erase: string): RunningInk {
  let isMuted = false;
  function write(text: string, done?: () => void): boolean {
    const whole = erase + text;
    erase = '';
    return isMuted || process.stdout.write(whole, done);
  }
  const stdout = new Proxy(process.stdout, {
    get: (target, key): unknown => (key === 'write' ? write : Reflect.get(target, key)),
  });
  const ink = render(<ChatView {...props} />, { stdout, exitOnCtrlC: false, maxFps: 1000 });
  write('');
  return {
    draw: (next) => ink.rerender(<ChatView {...next} />),
    stop() {
      ink.rerender(null);
      ink.unmount();
    },
    mute: () => (isMuted = true),
  };
}

/** Finished entries are written once, into the terminal's own scrollback. */
function ChatView(props: ChatProps): ReactNode {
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

function Live({ session, composer, size, onFrame }: ChatProps & { composer: Composer }): ReactNode {
  const { streamed, entries } = session.transcript;
  const message = useMemo(
    () => streamedLines(session, size.width),
    [streamed, entries.at(-1), size.width],
  );
  const frame = frameOf(session, composer, size, message);
  useCursor().setCursorPosition(frame.cursor);
  useLayoutEffect(() => onFrame(frame));

  return (
    <Box flexDirection="column">
      {frame.lines.map((line, index) => (
        <Text key={index} wrap="truncate">
          {line || ' '}
        </Text>
      ))}
    </Box>
  );
}
