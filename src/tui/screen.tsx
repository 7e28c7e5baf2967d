import { render, type Instance } from 'ink';
import type { ReactNode } from 'react';
import stringWidth from 'string-width';
import type { DrawnFrame, Viewport } from './view/chat-view.tsx';

const FRAME_MS = 16;
const RESIZE_MS = 80;
const MIN_WIDTH = 16;
const CLEAR_SCREEN = '\x1b[H\x1b[2J';
const CLEAR_ROW_ABOVE = '\x1b[A\x1b[2K';
/** It moves the cursor right first: from the top left corner, tmux would move the screen into its scrollback. */
const CLEAR_ROW_AND_BELOW = '\r\x1b[2K\x1b[C\x1b[J\r';

/** Owns Ink: paces its frames, and restarts it when the terminal changes size. */
export class Screen {
  readonly #view: (viewport: Viewport) => ReactNode;
  #ink: RunningInk | undefined;
  #timer: NodeJS.Timeout | undefined;
  #frame: DrawnFrame | undefined;
  /** How many entries were on the terminal when this Ink started. */
  #written = 0;

  constructor(view: (viewport: Viewport) => ReactNode) {
    this.#view = view;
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
    this.#ink?.instance.rerender(null);
    this.#ink?.instance.unmount();
    this.#ink = undefined;
    this.#written = this.#frame?.entries ?? this.#written;
    this.#frame = undefined;
  }

  close(): void {
    process.stdout.off('resize', this.#resized);
    this.#draw();
    this.pause();
  }

  /** The terminal has rewrapped the live rows, so Ink would erase the wrong ones. */
  readonly #resized = (): void => {
    const frame = this.#frame;
    this.#ink?.mute();
    this.pause();
    if (frame) {
      const above = rowsAboveCursor(frame, process.stdout.columns || 80);
      process.stdout.write(CLEAR_ROW_AND_BELOW + CLEAR_ROW_ABOVE.repeat(above));
    }
    this.#timer = setTimeout(() => this.#draw(), RESIZE_MS);
  };

  #draw(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    // The last column and row stay free: writing there makes some terminals wrap or scroll.
    const width = Math.max((process.stdout.columns || 80) - 1, MIN_WIDTH);
    const height = Math.max((process.stdout.rows || 24) - 1, 1);
    const view = this.#view({
      size: { width, height },
      written: this.#written,
      onFrame: (frame) => {
        this.#frame = frame;
      },
    });
    if (this.#ink) this.#ink.instance.rerender(view);
    else this.#ink = startInk(view);
  }
}

interface RunningInk {
  instance: Instance;
  /** Nothing that it writes from now on reaches the terminal. */
  mute(): void;
}

function startInk(view: ReactNode): RunningInk {
  let write = process.stdout.write.bind(process.stdout);
  const stdout = new Proxy(process.stdout, {
    get: (target, key): unknown => (key === 'write' ? write : Reflect.get(target, key)),
  });
  return {
    instance: render(view, { stdout, exitOnCtrlC: false, maxFps: 1000 }),
    mute: () => (write = () => true),
  };
}

function rowsAboveCursor({ lines, cursor }: DrawnFrame, columns: number): number {
  return lines
    .slice(0, cursor.y)
    .map((line) => Math.max(Math.ceil(stringWidth(line) / columns), 1))
    .reduce((sum, rows) => sum + rows, Math.floor(cursor.x / columns));
}
