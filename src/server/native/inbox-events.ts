import type { FastifySchema } from 'fastify';
import type { Store } from '../../store/store.ts';
import type { Routes } from '../context.ts';
import type { InboxChange } from '../desk-wire.ts';
import { sendEvents, type ServerEvent } from '../http/sse.ts';
import { REFUSED, TEXT } from './schemas.ts';

/** A client that is further behind is told to read everything again. */
const MAX_UNSENT = 1000;
const ANY = JSON.stringify({} satisfies InboxChange);

const SCHEMA: FastifySchema = {
  operationId: 'followInbox',
  summary: 'Hear of each conversation that changes, on any server',
  response: {
    200: {
      description: 'They go on.',
      content: {
        'text/event-stream': {
          schema: {
            ...TEXT,
            description: 'Each `data` is {bot, id}, or {} if any may have changed.',
          },
        },
      },
    },
    default: REFUSED,
  },
};

export const inboxEventRoutes: Routes = (app, context) => {
  app.get('/v1/inbox/events', { schema: SCHEMA, exposeHeadRoute: false }, (request, reply) => {
    context.holdStream(request);
    const signal = context.signalOf(request);
    return sendEvents(reply, changesIn(context.runtime.store, signal), signal);
  });
};

async function* changesIn(store: Store, signal: AbortSignal): AsyncGenerator<ServerEvent> {
  // A set, so that a slow client hears of a busy conversation once.
  const unsent = new Set([ANY]);
  let wake = (): void => undefined;
  const stop = store.watch(
    (change) => {
      if (change.kind === 'unknown' || unsent.size >= MAX_UNSENT) {
        unsent.clear();
        unsent.add(ANY);
      } else if ('key' in change && !change.key.bot.startsWith('troupe:')) {
        const { bot, id } = change.key;
        unsent.add(JSON.stringify({ bot, id } satisfies InboxChange));
      }
      wake();
    },
    { hearsAll: true },
  );
  const onAbort = (): void => wake();
  signal.addEventListener('abort', onAbort);
  try {
    while (!signal.aborted) {
      const [data] = unsent;
      if (data === undefined) await new Promise<void>((resolve) => (wake = resolve));
      else if (unsent.delete(data)) yield { data };
    }
  } finally {
    signal.removeEventListener('abort', onAbort);
    stop();
  }
}
