import { unwatchFile, watchFile, type Stats } from 'node:fs';

const POLL_MS = 200;
/** Longer than a poll, so that a save in several steps counts once. */
const SETTLE_MS = 250;

/** Polls by path, which survives an editor's save by rename, and works on network folders. */
export class FileWatcher {
  readonly #files = new Set<string>();
  readonly #onSave: () => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(onSave: () => void) {
    this.#onSave = onSave;
  }

  add(files: readonly string[]): void {
    for (const file of files) {
      if (this.#files.has(file)) continue;
      this.#files.add(file);
      watchFile(file, { interval: POLL_MS, persistent: false }, this.#changed);
    }
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const file of this.#files) unwatchFile(file, this.#changed);
  }

  readonly #changed = (now: Stats, before: Stats): void => {
    if (now.mtimeMs === before.mtimeMs && now.ino === before.ino) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#onSave, SETTLE_MS);
  };
}
