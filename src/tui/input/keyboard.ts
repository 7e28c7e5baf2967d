import { finishKeys, isPaste, readKeys, type KeyPress } from './keys.ts';

/** How long the rest of a key's sequence, or of a paste, may take to arrive. */
const SEQUENCE_MS = 40;
const PASTE_MS = 2000;

const BRACKETED_PASTE = { on: '\x1b[?2004h', off: '\x1b[?2004l' };

/** Takes over the terminal's keyboard. Returns a function that gives it back. */
export function takeKeyboard(onKey: (key: KeyPress) => void): () => void {
  const { stdin, stdout } = process;
  let rest = '';
  let timer: NodeJS.Timeout | undefined;

  function settle(): void {
    const keys = finishKeys(rest);
    rest = '';
    keys.forEach(onKey);
  }

  function read(input: string): void {
    clearTimeout(timer);
    const result = readKeys(rest + input);
    rest = result.rest;
    if (rest !== '') timer = setTimeout(settle, isPaste(rest) ? PASTE_MS : SEQUENCE_MS);
    result.keys.forEach(onKey);
  }

  function release(): void {
    clearTimeout(timer);
    process.off('exit', release);
    stdout.write(BRACKETED_PASTE.off);
    stdin.off('data', read).pause().setRawMode(false);
  }

  // A terminal that was closed refuses every call. SIGHUP follows, and ends the chat cleanly.
  if (stdin.listenerCount('error') === 0) stdin.on('error', () => undefined);
  stdin.setRawMode(true).setEncoding('utf8').on('data', read).resume();
  stdout.write(BRACKETED_PASTE.on);
  process.on('exit', release);
  return release;
}
