import { render, type Instance } from 'ink';
import type { ReactNode } from 'react';
import type { Size } from './view/chat-view.tsx';

const FRAME_MS = 16;
const RESIZE_MS = 80;
const NARROWEST = 16;
const CLEAR_WITH_SCROLLBACK = '\x1b[H\x1b[2J\x1b[3J';

/** Owns Ink: paces its frames, and starts it afresh when the terminal changes size. */
export class Screen {
  readonly #view: (size: Size) => ReactNode;
  #ink: Instance | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(view: (size: Size) => ReactNode) {
    this.#view = view;
    process.stdout.on('resize', this.redraw);
  }

  /** Draws soon. However often this is called, one frame is drawn. */
  update(): void {
    this.#timer ??= setTimeout(() => this.#draw(), FRAME_MS);
  }

  /**
   * Draws the whole chat again. Terminals differ in how they reflow rows on a resize,
   * so nothing on the screen or above it can be trusted to be where it was put.
   */
  readonly redraw = (): void => {
    this.pause();
    this.#timer = setTimeout(() => {
      process.stdout.write(CLEAR_WITH_SCROLLBACK);
      this.#draw();
    }, RESIZE_MS);
  };

  pause(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#ink?.rerender(null);
    this.#ink?.unmount();
    this.#ink = undefined;
  }

  close(): void {
    process.stdout.off('resize', this.redraw);
    this.#draw();
    this.pause();
  }

  #draw(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    // The last column and row stay free: writing there makes some terminals wrap or scroll.
    const width = Math.max((process.stdout.columns || 80) - 1, NARROWEST);
    const height = Math.max((process.stdout.rows || 24) - 1, 1);
    const view = this.#view({ width, height });
    if (this.#ink) this.#ink.rerender(view);
    else this.#ink = render(view, { exitOnCtrlC: false, maxFps: 1000 });
  }
}
