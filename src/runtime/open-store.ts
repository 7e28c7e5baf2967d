import { loadedBotOf } from './bot.ts';
import { UsageError } from './errors.ts';
import type { LoadedBot } from './ports.ts';
import type { DurableStore, StoreOptions } from './store.ts';

/**
 * Opens a SQLite file, `:memory:` or a `postgres://` URL. Until it is closed, it fires its bots'
 * timers and finishes the turns that dead processes left. Rejects with a `StoreError` if it can't.
 */
export async function openStore(
  location: string,
  options: StoreOptions = {},
): Promise<DurableStore> {
  if (typeof location !== 'string') {
    throw new UsageError('`openStore` needs the path of a SQLite file, or a postgres:// URL.');
  }
  const { trace, abandonAfter, onWarning: warn } = options;
  if (
    abandonAfter !== undefined &&
    !(Number.isInteger(abandonAfter) && abandonAfter >= 1 && abandonAfter <= 1e9)
  ) {
    throw new UsageError('`abandonAfter` must be a whole number of seconds, 1 or more.');
  }
  const bots = new Map<string, LoadedBot>();
  for (const bot of options.bots ?? []) {
    const loaded = loadedBotOf(bot);
    if (bots.has(bot.name)) {
      throw new UsageError(`Two bots are named "${bot.name}". Give one another \`bot_name\`.`);
    }
    bots.set(bot.name, loaded);
  }
  // Imported here, so that a program without a store never loads its code and libraries.
  const { DurableRuntime } = await import('./durable/runtime.ts');
  const runtime = await DurableRuntime.open(location, { bots, trace, abandonAfter, warn });
  try {
    if (bots.size > 0) await runtime.startJobs();
    return runtime;
  } catch (error) {
    await runtime.close();
    throw error;
  }
}
