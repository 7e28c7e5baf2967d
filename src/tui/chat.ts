import { Composer } from './composer.ts';
import { takeKeyboard } from './input/keyboard.ts';
import type { KeyPress } from './input/keys.ts';
import { Screen } from './screen.ts';
import type { ChatOptions } from './session-types.ts';
import { ChatSession } from './session.ts';
import { SPINNER_MS } from './view/activity-lines.ts';

/** Chats on the terminal until the user leaves or `signal` aborts. */
export async function chat(options: ChatOptions, signal: AbortSignal): Promise<void> {
  let isOpen = true;
  let onExit: () => void;
  const exited = new Promise<void>((resolve) => (onExit = resolve));
  function exit(): void {
    isOpen = false;
    onExit();
  }

  const session = new ChatSession(options, changed);
  const composer = new Composer(session, exit);
  const screen = new Screen(() => ({ session, composer: isOpen ? composer : undefined }));

  function changed(): void {
    screen.update();
    queueMicrotask(() => {
      if (isOpen) composer.sync();
    });
  }

  function press(key: KeyPress): void {
    if (!isOpen) return;
    if (key.name === 'redraw') screen.redraw();
    else if (key.name === 'suspend') suspend();
    else composer.press(key);
    changed();
  }

  function suspend(): void {
    if (process.platform === 'win32') return;
    screen.pause();
    releaseKeyboard();
    process.kill(0, 'SIGTSTP');
    releaseKeyboard = takeKeyboard(press);
  }

  let releaseKeyboard = takeKeyboard(press);
  const spinner = setInterval(() => {
    if (composer.isBusy) screen.update();
  }, SPINNER_MS);
  signal.addEventListener('abort', exit);
  if (signal.aborted) exit();
  else session.open();

  await exited;
  clearInterval(spinner);
  releaseKeyboard();
  await session.close();
  screen.close();
}
