import pg from 'pg';
import { repeat } from '../repeat.ts';
import { settingsFor } from './pool.ts';

const CHECK_MS = 500;

/** Listens on a connection of its own. Whenever that has been made, anything may have been missed. */
export function listen(url: string, hear: (announcement?: string) => void): () => Promise<void> {
  let client: pg.Client | undefined;

  async function connect(): Promise<void> {
    client = new pg.Client(settingsFor(url));
    client.on('error', () => undefined).on('notification', ({ payload }) => hear(payload));
    await client.connect();
    await client.query('LISTEN troupe');
    hear();
  }

  /** Only a query shows that a quiet connection is still there. */
  async function check(): Promise<void> {
    try {
      await (client ? client.query('') : connect());
    } catch {
      void client?.end();
      client = undefined;
    }
  }

  const first = check();
  const stop = repeat(CHECK_MS, () => first.then(check));
  return async () => {
    await Promise.all([first, stop()]);
    await client?.end();
  };
}
