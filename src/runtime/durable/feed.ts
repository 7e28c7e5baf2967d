import type { TurnEvent } from '../../engine/events.ts';
import type { AnsweredTurn, Key, Turns } from '../../store/store.ts';
import { persistently } from './persist.ts';

const PAGE = 100;

export type Update =
  /** Of a turn that runs in this process. It is not kept yet, and a later attempt starts over. */
  | { kind: 'live'; turn: number; attempt: number; event: TurnEvent }
  | ({ kind: 'answered' } & AnsweredTurn);

/** `changed`: the store may have more than this process has seen. */
type Notice = Update | { kind: 'changed' };

export function nameOf({ bot, id }: Key): string {
  return JSON.stringify([bot, id]);
}

/** Brings what happens in conversations, in any process, to those who wait for it in this one. */
export class Feed {
  readonly #store: Turns;
  readonly #listeners = new Map<string, Set<(notice: Notice) => void>>();
  /** What the turns at work have done so far, for those who come late. */
  readonly #live = new Map<string, Update[]>();

  constructor(store: Turns) {
    this.#store = store;
  }

  publish(key: Key, notice: Notice): void {
    const name = nameOf(key);
    if (notice.kind === 'live') {
      const live = this.#live.get(name) ?? [];
      live.push(notice);
      this.#live.set(name, live);
    }
    for (const listener of this.#listeners.get(name) ?? []) listener(notice);
  }

  /** The conversation's turn is no longer at work here. */
  forgetLive(key: Key): void {
    this.#live.delete(nameOf(key));
  }

  publishToAll(notice: Notice): void {
    for (const listeners of this.#listeners.values()) for (const each of listeners) each(notice);
  }

  /**
   * Each answered turn after this number, once and in order, and between them what the next one
   * does live. It ends when the signal aborts, or the conversation is gone.
   */
  async *follow(key: Key, after: number, signal: AbortSignal): AsyncGenerator<Update> {
    const name = nameOf(key);
    const inbox: Notice[] = [...(this.#live.get(name) ?? [{ kind: 'changed' }])];
    let wake = (): void => undefined;
    const stop = this.#listen(name, (notice) => {
      inbox.push(notice);
      wake();
    });
    const onAbort = (): void => wake();
    signal.addEventListener('abort', onAbort);
    let seen = after;
    try {
      while (!signal.aborted) {
        const notice = inbox.shift();
        if (!notice) {
          await new Promise<void>((resolve) => (wake = resolve));
          continue;
        }
        for (let isBehind = notice.kind === 'changed' || notice.turn > seen + 1; isBehind;) {
          const turns = await persistently(() => this.#store.answered(key, seen, PAGE), signal);
          if (!turns) return;
          for (const turn of turns) yield { kind: 'answered', ...turn };
          seen = turns.at(-1)?.turn ?? seen;
          isBehind = turns.length === PAGE;
        }
        if (notice.kind === 'changed' || notice.turn !== seen + 1) continue;
        if (notice.kind === 'answered') seen = notice.turn;
        yield notice;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      signal.removeEventListener('abort', onAbort);
      stop();
    }
  }

  #listen(name: string, listener: (notice: Notice) => void): () => void {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => {
      listeners.delete(listener);
      if (listeners.size === 0) this.#listeners.delete(name);
    };
  }
}
