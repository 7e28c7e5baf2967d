import { createHash, randomUUID } from 'node:crypto';
import { newState, type State } from '../../engine/state.ts';
import type { DurableRuntime } from '../../runtime/durable/runtime.ts';
import type { ConversationKey, NewConversation } from '../../store/store.ts';

/** Records are stored as conversations of this bot, which no one serves. The name has the format's version. */
const RECORDS_BOT = 'troupe:openai:1';

export type RecordFields = Record<string, string>;

export type RecordLifetime = Pick<NewConversation, 'idleSeconds' | 'owner'>;

export function digest(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url');
}

/** Writes a record unless there is one of that name, and says whether it did. */
export function writeRecord(
  runtime: DurableRuntime,
  name: string,
  fields: RecordFields,
  lifetime?: RecordLifetime,
): Promise<boolean> {
  const state = { ...newState(''), results: { record: fields } };
  return writeStateRecord(runtime, name, state, lifetime);
}

export function writeStateRecord(
  { store }: DurableRuntime,
  name: string,
  state: State,
  lifetime?: RecordLifetime,
): Promise<boolean> {
  return store.create(keyOf(name), { state: { ...state, id: randomUUID() }, ...lifetime });
}

export async function readRecord(
  { store }: DurableRuntime,
  name: string,
): Promise<Partial<RecordFields> | undefined> {
  const record = (await store.get(keyOf(name)))?.state.results.record;
  if (!record) return undefined;
  return Object.fromEntries(
    Object.entries(record).flatMap(([key, text]) =>
      typeof text === 'string' ? [[key, text]] : [],
    ),
  );
}

export async function readStateRecord(
  runtime: DurableRuntime,
  name: string,
): Promise<State | undefined> {
  const record = await runtime.store.get(keyOf(name));
  return record && runtime.stateOf(record);
}

export async function deleteRecord({ store }: DurableRuntime, name: string): Promise<void> {
  await store.delete(keyOf(name));
}

function keyOf(id: string): ConversationKey {
  return { bot: RECORDS_BOT, id };
}
