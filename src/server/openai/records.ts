import { createHash, randomUUID } from 'node:crypto';
import { newState, type State } from '../../engine/state.ts';
import type { DurableRuntime } from '../../runtime/durable/runtime.ts';
import type { ConversationKey, NewConversation } from '../../store/store.ts';

/** A record is a conversation of this bot, which no one serves. Its name holds the format's version. */
const KEEPER = 'troupe:openai:1';

export type Fields = Record<string, string>;

export type Life = Pick<NewConversation, 'idleSeconds' | 'owner'>;

export function digest(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url');
}

/** Writes a record unless there is one of that name, and says whether it did. */
export function write(
  runtime: DurableRuntime,
  name: string,
  fields: Fields,
  life?: Life,
): Promise<boolean> {
  const state = { ...newState(''), results: { record: fields } };
  return writeState(runtime, name, state, life);
}

export function writeState(
  { store }: DurableRuntime,
  name: string,
  state: State,
  life?: Life,
): Promise<boolean> {
  return store.create(keyOf(name), { state: { ...state, id: randomUUID() }, ...life });
}

export async function read(
  { store }: DurableRuntime,
  name: string,
): Promise<Partial<Fields> | undefined> {
  const record = (await store.get(keyOf(name)))?.state.results.record;
  if (!record) return undefined;
  return Object.fromEntries(
    Object.entries(record).flatMap(([key, text]) =>
      typeof text === 'string' ? [[key, text]] : [],
    ),
  );
}

export async function readState(runtime: DurableRuntime, name: string): Promise<State | undefined> {
  const record = await runtime.store.get(keyOf(name));
  return record && runtime.stateOf(record);
}

export async function erase({ store }: DurableRuntime, name: string): Promise<void> {
  await store.delete(keyOf(name));
}

function keyOf(id: string): ConversationKey {
  return { bot: KEEPER, id };
}
