import { join } from 'node:path';
import Database from 'libsql';
import { afterAll, expect, onTestFinished, type TestContext } from 'vitest';
import { newState, type State } from '../../src/engine/state.ts';
import { connectStore, type ConnectOptions } from '../../src/store/open.ts';
import type {
  ConversationKey,
  JobHandlers,
  Lease,
  NewConversation,
  Store,
  StoredMessage,
} from '../../src/store/store.ts';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { INITDB, queryPostgres, startPostgres, type Postgres } from '../support/postgres.ts';

export const ENGINES = ['sqlite', 'postgres'] as const;
export const key = { bot: 'bank', id: 'ada' };
export const channel = { name: 'slack', address: { channel: 'C1' } };

let cluster: Promise<Postgres> | undefined;
afterAll(async () => (await cluster)?.stop());

export function postgres(context: TestContext) {
  needs(context, INITDB);
  return (cluster ??= startPostgres());
}

/** Where an empty store can be made. */
export async function emptyPlace(engine: (typeof ENGINES)[number], context: TestContext) {
  if (engine === 'sqlite') return join(folderWith(), 'troupe.db');
  return (await postgres(context)).database();
}

export async function open(location: string, options?: ConnectOptions) {
  const store = await connectStore(location, options);
  onTestFinished(() => store.close());
  return store;
}

/** As the database's owner would, behind the store's back. */
export async function execute(location: string, script: string) {
  if (location.startsWith('postgres:')) return void (await queryPostgres(location, script));
  const database = new Database(location);
  database.exec(`PRAGMA busy_timeout = 5000; ${script}`);
  database.close();
}

export async function select(location: string, query: string) {
  if (location.startsWith('postgres:')) return queryPostgres(location, query);
  const database = new Database(location);
  onTestFinished(() => void database.close());
  return database.prepare(query).all();
}

export function message(id: string, text = id): StoredMessage {
  return { id, input: { kind: 'message', text, images: [] } };
}

export async function begin(
  store: Store,
  opening: Partial<NewConversation> = {},
  at: ConversationKey = key,
) {
  const state = newState(crypto.randomUUID());
  expect(await store.create(at, { state, ...opening })).toBe(true);
  return state;
}

export async function leaseNew(store: Store, id: string, at: ConversationKey = key) {
  await store.accept(at, message(id));
  return (await store.acquire(at))!;
}

export function answer(store: Store, lease: Lease, changes: Partial<State> = {}) {
  const state = { ...lease.conversation.state, transcript: [], ...changes };
  return store.commit(lease, { state, events: [] });
}

export function work(store: Store, jobs: Partial<JobHandlers> = {}) {
  const nothing = () => Promise.resolve();
  return store.startJobs({ timer: nothing, deliver: nothing, recover: nothing, ...jobs });
}

export function eventually<T>(look: () => T) {
  return expect.poll(look, { timeout: 30_000 });
}
