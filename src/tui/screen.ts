import stringWidth from 'string-width';
import { messageOfError } from '../diagnostics/thrown.ts';
import { notice } from './transcript.ts';
import type { ChatProps, RunningInk, startInk } from './view/chat-view.tsx';
import { entryLines } from './view/entry-lines.ts';
import { frameOf, streamedLines, type DrawnFrame } from './view/frame.ts';

const FRAME_MS = 16;
const RESIZE_MS = 80;
const MIN_WIDTH = 16;
const CLEAR_SCREEN = '\x1b[H\x1b[2J';
const CLEAR_SCROLLBACK = '\x1b[3J';
const CLEAR_ROW_ABOVE = '\x1b[A\x1b[2K';
/** It moves the cursor right first: from the top left corner, tmux would move the screen into its scrollback. */
const CLEAR_ROW_AND_BELOW = '\r\x1b[2K\x1b[C\x1b[J\r';
const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';

/**
 * React and Ink read these once, as they load. Left alone, React would run its slow development
 * build, and Ink would stop drawing wherever CI is set, terminal or not. The bot and its tools
 * never see them, since they have a copy of the environment from before.
 */
const WHILE_LOADING = { NODE_ENV: 'production', CI: 'false', CONTINUOUS_INTEGRATION: 'false' };

type ChatContent = Pick<ChatProps, 'session' | 'composer'>;

/**
 * Owns Ink: paces its frames, and restarts it when the terminal changes size. Ink takes longer to
 * load than the bot does, so the first frames are written without it.
 */
export class Screen {
  readonly #content: () => ChatContent;
  #isLoadingInk = false;
  #startInk: typeof startInk | undefined;
  #isClosed = false;
  #ink: RunningInk | undefined;
  #timer: NodeJS.Timeout | undefined;
  #frame: DrawnFrame | undefined;
  /** How many entries were on the terminal when this Ink started. */
  #written = 0;
  #epoch = 0;

  constructor(content: () => ChatContent) {
    this.#content = content;
    process.stdout.on('resize', this.#resized);
  }

  /** Draws soon. However often this is called, one frame is drawn. */
  update(): void {
    this.#timer ??= setTimeout(() => this.#draw(), FRAME_MS);
  }

  /** Clears the screen, and writes the whole chat again at the present width. */
  redraw(): void {
    this.pause();
    this.#written = 0;
    process.stdout.write(CLEAR_SCREEN);
    this.update();
  }

  /** Erases the live rows. Finished entries stay, and are not written again. */
  pause(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#ink) this.#ink.stop();
    else process.stdout.write(this.#takePlainFrame());
    this.#ink = undefined;
    this.#written = this.#frame?.entries ?? this.#written;
    this.#frame = undefined;
  }

  close(): void {
    process.stdout.off('resize', this.#resized);
    this.#isClosed = true;
    this.#draw();
    this.pause();
  }

  /** The terminal has rewrapped the live rows, so Ink would erase the wrong ones. */
  readonly #resized = (): void => {
    const frame = this.#frame;
    if (this.#ink) this.#ink.mute();
    else this.#takePlainFrame();
    this.pause();
    if (frame) {
      const above = rowsAboveCursor(frame, process.stdout.columns || 80);
      process.stdout.write(CLEAR_ROW_AND_BELOW + CLEAR_ROW_ABOVE.repeat(above));
    }
    this.#timer = setTimeout(() => this.#draw(), RESIZE_MS);
  };

  #draw(): void {
    const { epoch } = this.#content().session;
    if (epoch !== this.#epoch) {
      this.#epoch = epoch;
      this.redraw();
      // The last customer's turns are in the scrollback, and a terminal erases only all of it.
      process.stdout.write(CLEAR_SCROLLBACK);
    }
    clearTimeout(this.#timer);
    this.#timer = undefined;
    // The last column and row stay free: writing there makes some terminals wrap or scroll.
    const width = Math.max((process.stdout.columns || 80) - 1, MIN_WIDTH);
    const height = Math.max((process.stdout.rows || 24) - 1, 1);
    const erase = this.#ink ? '' : this.#takePlainFrame();
    const props: ChatProps = {
      ...this.#content(),
      size: { width, height },
      written: this.#written,
      onFrame: (frame) => {
        this.#frame = frame;
      },
    };
    if (this.#ink) {
      this.#ink.draw(props);
      return;
    }
    this.#ink = this.#startInk?.(props, erase);
    if (this.#ink) return;
    process.stdout.write(erase + plainFrame(props));
    if (this.#isClosed || this.#isLoadingInk) return;
    this.#isLoadingInk = true;
    loadInk().then(
      (start) => {
        this.#startInk = start;
        if (!this.#isClosed) this.update();
      },
      (error: unknown) => {
        const text = `The package "ink" did not load, so the screen may flicker. Install Troupe again. ${messageOfError(error)}`;
        if (!this.#isClosed) props.session.show(notice(text, 'warning'));
      },
    );
  }

  /** Forgets the frame that was written without Ink, and returns what erases its live rows. */
  #takePlainFrame(): string {
    const frame = this.#frame;
    if (!frame) return '';
    this.#written = frame.entries;
    this.#frame = undefined;
    return CLEAR_ROW_AND_BELOW + CLEAR_ROW_ABOVE.repeat(frame.cursor.y);
  }
}

/** What Ink would write for the same props. */
function plainFrame({ session, composer, size, written, onFrame }: ChatProps): string {
  const { entries } = session.transcript;
  const finished = entries
    .slice(written)
    .flatMap((entry, index) => entryLines(entry, entries[written + index - 1], size.width))
    .map((line) => `${line}\n`)
    .join('');
  if (!composer) return finished;
  const frame = frameOf(session, composer, size, streamedLines(session, size.width));
  onFrame(frame);
  const { lines, cursor } = frame;
  const toCursor = `\x1b[${lines.length - cursor.y}A\x1b[${cursor.x + 1}G`;
  return `${finished}${WRAP_OFF}${lines.join('\n')}\n${WRAP_ON}${toCursor}`;
}

async function loadInk(): Promise<typeof startInk> {
  const { env } = process;
  // Ink would load React's developer tools for DEV, which it reads again as it starts.
  delete env.DEV;
  const before = Object.keys(WHILE_LOADING).map((name) => [name, env[name]] as const);
  Object.assign(env, WHILE_LOADING);
  try {
    return (await import('./view/chat-view.tsx')).startInk;
  } finally {
    for (const [name, value] of before) {
      if (value === undefined) Reflect.deleteProperty(env, name);
      else env[name] = value;
    }
  }
}

function rowsAboveCursor({ lines, cursor }: DrawnFrame, columns: number): number {
  return lines
    .slice(0, cursor.y)
    .map((line) => Math.max(Math.ceil(stringWidth(line) / columns), 1))
    .reduce((sum, rows) => sum + rows, Math.floor(cursor.x / columns));
}
