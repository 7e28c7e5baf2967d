import { createHash } from 'node:crypto';
import type { JournalEntry } from '../../store/store.ts';

type Notes = Record<string, JournalEntry>;

/** What one turn has done so far. After a crash the turn runs again over it. */
export class Journal {
  readonly #write: (notes: Notes) => Promise<void>;
  /** The notes of earlier attempts that this one has not come to yet. */
  readonly #ahead: Map<string, JournalEntry>;
  readonly #counts = new Map<string, number>();
  #unwritten: Notes = {};
  #written: Promise<void> = Promise.resolve();

  constructor(earlier: Notes, write: (notes: Notes) => Promise<void>) {
    this.#ahead = new Map(Object.entries(earlier));
    this.#write = write;
  }

  /** An effect is known by what it is and not by its place, since effects can run side by side. */
  nameOf(...effect: unknown[]): string {
    const hash = createHash('sha256').update(JSON.stringify(effect)).digest('base64url');
    const count = (this.#counts.get(hash) ?? 0) + 1;
    this.#counts.set(hash, count);
    return `${hash}.${count}`;
  }

  /** What an earlier attempt noted under this name. */
  take(name: string): JournalEntry | undefined {
    const note = this.#ahead.get(name);
    this.#ahead.delete(name);
    return note;
  }

  /** The tools that an earlier attempt called, in calls that this one has not made. */
  toolsAhead(): string[] {
    return [...this.#ahead.values()].flatMap((note) => (note.kind === 'tool' ? note.tool : []));
  }

  /** It is written with the next `flush`. If none comes, the turn's commit makes it needless. */
  add(name: string, note: JournalEntry): void {
    this.#unwritten[name] = note;
  }

  /** Resolves once all that has been added is in the store. After one failure, every flush fails. */
  flush(): Promise<void> {
    const notes = this.#unwritten;
    this.#unwritten = {};
    if (Object.keys(notes).length > 0) this.#written = this.#written.then(() => this.#write(notes));
    return this.#written;
  }
}
