import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { exportOf, overviewOf } from '../../runtime/durable/export.ts';
import { openStore } from '../../store/open.ts';
import type { ConversationKey, Store, StoredConversation } from '../../store/store.ts';
import { countedWithCommas } from '../../terminal/numbers.ts';
import { printableJson, printableLine } from '../../terminal/printable.ts';
import { storeLocation } from '../load.ts';

const PAGE = 500;

export interface StoreFlags {
  store?: string;
}

export interface ListFlags extends StoreFlags {
  json?: boolean;
}

export interface ExpireFlags extends StoreFlags {
  after: number | 'never';
}

export function list(bot: string | undefined, flags: ListFlags): Promise<void> {
  return withStore(flags, async (store) => {
    let count = 0;
    for await (const stored of everyOf(store, bot)) {
      const overview = overviewOf(stored);
      const cells = [
        overview.bot,
        overview.id,
        countedWithCommas(overview.turns, 'turn'),
        overview.updatedAt,
      ];
      await print(flags.json ? printableJson(overview) : cells.map(printableLine).join('\t'));
      count += 1;
    }
    if (count === 0) process.stderr.write('There are no conversations.\n');
  });
}

export function exportAll(bot: string, ids: string[], flags: StoreFlags): Promise<void> {
  return withStore(flags, async (store) => {
    const keys = ids.length > 0 ? await existing(store, bot, ids) : everyOf(store, bot);
    let count = 0;
    for await (const key of keys) {
      const exported = await exportOf(store, key);
      if (exported) await print(printableJson(exported));
      count += 1;
    }
    if (count === 0) throw missing(`The bot "${bot}" has no conversations`);
  });
}

export function deleteAll(bot: string, ids: string[], flags: StoreFlags): Promise<void> {
  return withStore(flags, async (store) => {
    const keys = await existing(store, bot, ids);
    for (const key of keys) await store.delete(key);
    await print(`Deleted ${countedWithCommas(keys.length, 'conversation')}.`);
  });
}

export function expire(bot: string, ids: string[], flags: ExpireFlags): Promise<void> {
  return withStore(flags, async (store) => {
    const keys = await existing(store, bot, ids);
    for (const key of keys) await store.expire(key, flags.after === 'never' ? null : flags.after);
    await print(`Set the expiry of ${countedWithCommas(keys.length, 'conversation')}.`);
  });
}

async function withStore(flags: StoreFlags, use: (store: Store) => Promise<void>): Promise<void> {
  const location = storeLocation(flags.store);
  // A misspelt path would make a new store, and seem to show that all is lost.
  if (!location.includes('://') && !existsSync(location)) {
    throw new Error(`There is no store at ${location}. Give --store as "troupe serve" has it.`);
  }
  const store = await openStore(location);
  try {
    await use(store);
  } finally {
    await store.close();
  }
}

async function* everyOf(store: Store, bot: string | undefined): AsyncGenerator<StoredConversation> {
  let page: StoredConversation[] = [];
  do {
    page = await store.list({ bot, after: page.at(-1), limit: PAGE });
    yield* page;
  } while (page.length === PAGE);
}

/** All of them or none, so that a mistake changes nothing. */
async function existing(store: Store, bot: string, ids: string[]): Promise<ConversationKey[]> {
  const keys = [...new Set(ids)].map((id) => ({ bot, id }));
  for (const key of keys) {
    if (!(await store.get(key))) throw missing(`The bot "${bot}" has no conversation "${key.id}"`);
  }
  return keys;
}

function missing(cause: string): Error {
  return new Error(`${cause}. "troupe conversations list" shows the names of bots, and the ids.`);
}

async function print(line: string): Promise<void> {
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain');
}
