import type { ReadStream } from 'node:tty';
import { stripVTControlCharacters } from 'node:util';

const [CTRL_C, CTRL_D, CTRL_U] = ['\x03', '\x04', '\x15'];
const BACKSPACES = ['\b', '\x7f'];

/**
 * A terminal that is read by lines, and can stop showing what is typed. Node turns its echo off only
 * together with its line editing, so this edits the hidden line.
 */
export class HiddenTyping {
  readonly #terminal: ReadStream;
  #typed: string[] = [];

  constructor(terminal: ReadStream) {
    this.#terminal = terminal;
  }

  /** Hides the next line. */
  hide(): void {
    this.#terminal.setRawMode(true);
  }

  /** Half a hidden line is dropped, so that it can't become the start of an ordinary message. */
  show(): void {
    this.#typed = [];
    if (this.#terminal.isRaw && !this.#terminal.destroyed) this.#terminal.setRawMode(false);
  }

  /** What was typed, as `linesOf` takes it. */
  async *read(input: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const decoder = new TextDecoder();
    for await (const bytes of input) {
      for (const key of stripVTControlCharacters(decoder.decode(bytes, { stream: true }))) {
        if (key === '\r' || key === '\n') {
          const line = this.#typed.join('');
          // A blank line is no answer, so the question stays open.
          if (line.trim() === '') continue;
          this.show();
          yield Buffer.from(`${line}\n`);
        } else if (key === CTRL_C) {
          this.show();
          process.emit('SIGINT');
          return;
        } else if (key === CTRL_D) {
          if (this.#typed.length === 0) return;
        } else if (key === CTRL_U) this.#typed = [];
        else if (BACKSPACES.includes(key)) this.#typed.pop();
        else this.#typed.push(key);
      }
    }
    if (!this.#terminal.isRaw) yield Buffer.from(this.#typed.join(''));
  }
}
