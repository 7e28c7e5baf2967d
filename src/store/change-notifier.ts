import type { Driver } from './driver.ts';
import type { Sql } from './sql.ts';
import type { StoreChange } from './store.ts';

/** A stored format. */
interface Payload {
  /** The id of the process that made the change. */
  from: string;
  news: StoreChange;
}

const parsePayload: (text: string) => Payload = JSON.parse;

/** Tells other processes what this one writes. It listens to them from the first `watch` on. */
export class ChangeNotifier {
  readonly #driver: Driver;
  readonly #process: string;
  /** Each with whether it hears all. */
  readonly #listeners = new Map<(change: StoreChange) => void, boolean>();
  #stop: (() => Promise<void>) | undefined;

  constructor(driver: Driver, process: string) {
    this.#driver = driver;
    this.#process = process;
  }

  /** A statement to follow the write that makes the change. */
  notify(change: StoreChange): Sql {
    const payload: Payload = { from: this.#process, news: change };
    return this.#driver.dialect.notify(JSON.stringify(payload));
  }

  watch(listener: (change: StoreChange) => void, { hearsAll = false } = {}): () => void {
    this.#listeners.set(listener, hearsAll);
    this.#stop ??= this.#driver.listen((text) => this.#receive(text));
    return () => void this.#listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.#listeners.clear();
    await this.#stop?.();
  }

  #receive(text: string | undefined): void {
    const payload = text ? parsePayload(text) : undefined;
    const change = payload?.news ?? { kind: 'unknown' };
    // Listeners already know of this process's writes, except the deletion of what has expired.
    const isKnown = payload?.from === this.#process && change.kind !== 'deleted';
    for (const [listener, hearsAll] of this.#listeners) {
      if (hearsAll || !(isKnown || change.kind === 'created')) listener(change);
    }
  }
}
