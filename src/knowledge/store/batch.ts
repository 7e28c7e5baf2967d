import type { Warn } from '../../engine/ports.ts';
import type { Kind, Shelf } from './shelf.ts';

/** In chunks. A change rewrites the file that it falls in, so files stay small. */
const FULL = 2000;
const MOST_SCRAPS = 16;
/** In milliseconds: the most finished work that a killed process loses. */
const SAVE_EVERY = 1000;

/** Finished work on its way to a shelf. */
export class Batch<Item> {
  readonly #shelf: Shelf;
  readonly #kind: Kind;
  readonly #warn: Warn;
  readonly #encode: (items: Item[]) => Uint8Array[];
  readonly #written = new Set<string | undefined>();
  #items: Item[] = [];
  #replaced: string[] = [];
  #chunks = 0;
  #savedAt = performance.now();

  constructor(shelf: Shelf, kind: Kind, warn: Warn, encode: (items: Item[]) => Uint8Array[]) {
    this.#shelf = shelf;
    this.#kind = kind;
    this.#warn = warn;
    this.#encode = encode;
  }

  /** Given the sizes of a shelf's files, tells by its size whether one should be merged. */
  static scrapsAmong(sizes: number[]): (size: number) => boolean {
    const isSmall = (size: number): boolean => size < FULL / 8;
    return sizes.filter(isSmall).length > MOST_SCRAPS ? isSmall : () => false;
  }

  async add(item: Item, chunks: number): Promise<void> {
    this.#items.push(item);
    this.#chunks += chunks;
    if (this.#chunks >= FULL || performance.now() - this.#savedAt > SAVE_EVERY) await this.save();
  }

  /** All that is worth keeping of this file has been added, so it goes once that is saved. */
  replaces(file: string): void {
    this.#replaced.push(file);
  }

  async save(): Promise<void> {
    if (this.#items.length > 0) {
      this.#written.add(await this.#shelf.write(this.#kind, this.#encode(this.#items), this.#warn));
    }
    await this.#shelf.remove(this.#replaced.filter((file) => !this.#written.has(file)));
    this.#items = [];
    this.#replaced = [];
    this.#chunks = 0;
    this.#savedAt = performance.now();
  }
}
