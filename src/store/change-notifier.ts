import type { ChangeNotice, Driver } from './driver.ts';
import type { Sql } from './sql.ts';
import type { StoreChange } from './store.ts';

const parse: (text: string) => ChangeNotice = JSON.parse;

/** Tells other processes what this one writes, and listens to them once someone watches. */
export class ChangeNotifier {
  readonly #driver: Driver;
  readonly #process: string;
  readonly #listeners = new Set<(news: StoreChange) => void>();
  #stop: (() => Promise<void>) | undefined;

  constructor(driver: Driver, process: string) {
    this.#driver = driver;
    this.#process = process;
  }

  /** A statement to follow the write that it tells of. */
  notify(news: StoreChange): Sql {
    const announcement: ChangeNotice = { from: this.#process, news };
    return this.#driver.dialect.notify(JSON.stringify(announcement));
  }

  watch(listener: (news: StoreChange) => void): () => void {
    this.#listeners.add(listener);
    this.#stop ??= this.#driver.listen((text) => this.#hear(text));
    return () => void this.#listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.#listeners.clear();
    await this.#stop?.();
  }

  #hear(text: string | undefined): void {
    const { from, news }: ChangeNotice = text
      ? parse(text)
      : { from: '', news: { kind: 'unknown' } };
    // This process knows of its own writes, but not of what its sweep has found expired.
    if (from === this.#process && news.kind !== 'deleted') return;
    for (const listener of this.#listeners) listener(news);
  }
}
