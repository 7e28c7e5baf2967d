import { isText, isVisit, storageItem, type StorageItem, type Visit } from './storage.ts';

/** A tab that has slept through more new starts than this keeps its conversation. */
const MAX_LEFT = 20;

/**
 * Which conversation this tab is in. A new tab joins the latest, and then keeps its own, since its
 * outbox is meant for that one. Only a conversation that has just been created becomes the latest.
 */
export class Visits {
  readonly #own: StorageItem<Visit>;
  readonly #latest: StorageItem<Visit>;
  /** The ids of those that the visitor has left, in any tab. */
  readonly #left: StorageItem<string[]>;

  constructor(name: string) {
    this.#own = storageItem('sessionStorage', `visit:${name}`, isVisit);
    this.#latest = storageItem('localStorage', `visit:${name}`, isVisit);
    this.#left = storageItem('localStorage', `left:${name}`, isTexts);
  }

  get own(): Visit | undefined {
    return this.#own.read();
  }

  get latest(): Visit | undefined {
    return this.#latest.read();
  }

  save(visit: Visit | undefined, isNew: boolean): void {
    this.#own.write(visit);
    if (visit && (isNew || this.latest?.id === visit.id)) this.#latest.write(visit);
  }

  /** Returns those that it has forgotten. */
  forget(isGone: (visit: Visit) => boolean): Visit[] {
    return [this.#own, this.#latest].flatMap((item) => {
      const visit = item.read();
      if (!visit || !isGone(visit)) return [];
      item.write(undefined);
      return visit;
    });
  }

  /** No tab may go on with it. */
  leave({ id }: Visit): void {
    this.forget((visit) => visit.id === id);
    this.#left.write([...(this.#left.read() ?? []), id].slice(-MAX_LEFT));
  }

  isLeft(visit: Visit | undefined): boolean {
    return visit !== undefined && (this.#left.read() ?? []).includes(visit.id);
  }
}

function isTexts(value: unknown): value is string[] {
  return Array.isArray(value) && value.every(isText);
}
