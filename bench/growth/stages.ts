import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { TurnEvent } from '../../src/engine/events.ts';
import { newState } from '../../src/engine/state.ts';
import { Conversation, inputFor } from '../../src/runtime/conversation.ts';
import { DurableRuntime } from '../../src/runtime/durable/runtime.ts';
import { MemoryBackend } from '../../src/runtime/memory-backend.ts';
import type { LoadedBot } from '../../src/runtime/ports.ts';
import { connectStore } from '../../src/store/open.ts';
import { stateColumn } from '../../src/store/rows.ts';
import type { Store } from '../../src/store/store.ts';

export type Send = (text: string) => Promise<void>;

/** Where conversations run. */
export interface Stage {
  open(): Promise<Send>;
  /** The bytes that have been written so far. */
  written(): Promise<number>;
  close(): Promise<void>;
}

const { signal: never } = new AbortController();
setMaxListeners(0, never);

export function inMemory({ bot, ports }: LoadedBot): Stage {
  return {
    open() {
      const backend = new MemoryBackend({ bot, ports }, newState(randomUUID()));
      const conversation = new Conversation(backend);
      return Promise.resolve(async (text) => checkSound((await conversation.send(text)).events));
    },
    written: () => Promise.resolve(0),
    close: () => Promise.resolve(),
  };
}

export async function inStore(loaded: LoadedBot, location: string): Promise<Stage> {
  let bytes = 0;
  const store = metered(await connectStore(location), (text) => (bytes += Buffer.byteLength(text)));
  const runtime = new DurableRuntime(store, {
    bots: new Map([['bot', loaded]]),
    warn: console.error,
  });
  return {
    async open() {
      const key = { bot: 'bot', id: randomUUID() };
      await store.create(key, { state: newState(key.id) });
      return async (text) => {
        const accepted = await runtime.accept(key, { id: randomUUID(), input: inputFor(text) });
        if (!('turn' in accepted)) throw new Error(`The message was ${accepted.status}.`);
        checkSound((await runtime.answer(key, accepted.turn, never))?.events ?? []);
      };
    },
    written: () => Promise.resolve(bytes),
    async close() {
      await runtime.drain(1000);
      await store.close();
    },
  };
}

/** Counts what a turn gives the store: its message, journal, state, events and new entries. */
function metered(store: Store, count: (text: string) => void): Store {
  return {
    ...store,
    accept(key, message, mostWaiting) {
      count(JSON.stringify(message));
      return store.accept(key, message, mostWaiting);
    },
    writeJournal(lease, notes) {
      count(JSON.stringify(notes));
      return store.writeJournal(lease, notes);
    },
    commit(lease, { state, events }) {
      count(stateColumn(state));
      count(JSON.stringify([events, state.transcript.slice(lease.conversation.entries)]));
      return store.commit(lease, { state, events });
    },
  };
}

/** A turn that went wrong would be cheap for the wrong reason. */
function checkSound(events: TurnEvent[]): void {
  const isSound =
    events.some(({ type }) => type === 'message') &&
    events.every(({ type }) => type !== 'error' && type !== 'warning');
  if (!isSound) throw new Error(`A turn went wrong: ${JSON.stringify(events)}`);
}
