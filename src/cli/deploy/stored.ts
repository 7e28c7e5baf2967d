import type { ExportedConversation } from '../../runtime/durable/reader.ts';
import type { DurableRuntime } from '../../runtime/durable/runtime.ts';
import type { ConversationFilter } from '../../runtime/store.ts';
import type { ConversationPage } from '../../server/desk-wire.ts';
import { botPath, Refused, type ServerClient } from './client.ts';

const PAGE = 100;

/** A bot's stored conversations. */
export interface Stored {
  /** The one that changed last comes first. */
  ids(filter: ConversationFilter): AsyncIterable<string>;
  /** Undefined if it is gone. */
  read(id: string): Promise<ExportedConversation | undefined>;
}

export function storedIn(runtime: DurableRuntime, bot: string): Stored {
  return {
    async *ids(filter) {
      for await (const { id } of runtime.list({ ...filter, bot, order: 'recent' })) yield id;
    },
    read: (id) => runtime.export({ bot, id }),
  };
}

export function storedOn(server: ServerClient, bot: string): Stored {
  const path = `${botPath(bot)}/conversations`;
  return {
    async *ids(filter) {
      const query = new URLSearchParams({ order: 'recent', limit: String(PAGE) });
      for (const [name, value] of Object.entries(filter))
        if (typeof value === 'string') query.set(name, value);
      for (;;) {
        const { conversations, next } = await server.call<ConversationPage>(
          `${path}?${query.toString()}`,
        );
        yield* conversations.map(({ id }) => id);
        if (next === undefined) return;
        query.set('after', next);
      }
    },
    read: (id) =>
      server
        .call<ExportedConversation>(`${path}/${encodeURIComponent(id)}/export`)
        .catch((error: unknown) => {
          if (error instanceof Refused && error.status === 404) return undefined;
          throw error;
        }),
  };
}
