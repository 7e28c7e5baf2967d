import type { FastifyRequest, FastifySchema } from 'fastify';
import type { ConversationKey } from '../../store/store.ts';
import type { Routes, ServerContext } from '../context.ts';
import { sendEvents } from '../http/sse.ts';
import { Refusal } from '../refusals.ts';
import type { WireEvent } from '../wire.ts';
import { conversationOf, keyOf, viewerOf } from './caller.ts';
import { parseCursor, serverEventsOf, wireEventsOf, type Cursor } from './follow.ts';
import {
  CONVERSATION,
  EVENT_STREAM,
  object,
  OF_CONVERSATION,
  REFUSED,
  sendPlainJson,
  TEXT,
} from './schemas.ts';
import { chatOver } from './socket.ts';
import type { SeenEvent } from './view.ts';

interface Following {
  Params: ConversationKey;
  Querystring: { after: string };
}

const FOLLOWING: FastifySchema = {
  params: OF_CONVERSATION,
  querystring: object({
    after: { ...TEXT, default: '0', description: 'A cursor. Last-Event-ID goes before it.' },
  }),
};

const EVENTS: FastifySchema = {
  ...FOLLOWING,
  operationId: 'followConversation',
  summary: "Follow a conversation's events",
  response: { 200: { description: 'They go on.', content: EVENT_STREAM }, default: REFUSED },
};

const SOCKET: FastifySchema = {
  ...FOLLOWING,
  operationId: 'openSocket',
  summary: 'Send messages and follow events over a WebSocket',
  response: { 101: { type: 'null', description: 'Upgraded.' }, default: REFUSED },
};

export const streamRoutes: Routes = (app, context) => {
  sendPlainJson(app);
  const config = { access: 'visitor' } as const;

  /** A stream can be refused only before it begins. */
  async function preHandler(request: FastifyRequest<Following>): Promise<void> {
    context.botNamed(request.params.bot);
    const { answered } = await conversationOf(request, context);
    if (cursorOf(request).turn <= answered + 1) return;
    throw new Refusal(400, 'invalid_cursor', `The conversation has had only ${answered} turns.`);
  }

  app.get<Following>(
    `${CONVERSATION}/events`,
    { config, schema: EVENTS, preHandler, exposeHeadRoute: false },
    (request, reply) => {
      context.holdStream(request);
      const events = serverEventsOf(follow(request, context));
      return sendEvents(reply, events, context.signalOf(request));
    },
  );

  app.route<Following>({
    method: 'GET',
    url: `${CONVERSATION}/socket`,
    config,
    schema: SOCKET,
    preHandler,
    handler() {
      throw new Refusal(426, 'upgrade_required', 'Connect to this route with a WebSocket.');
    },
    wsHandler: (socket, request) => chatOver(socket, follow(request, context), request, context),
  });
};

function cursorOf({ headers, query }: FastifyRequest<Following>): Cursor {
  return parseCursor(String(headers['last-event-id'] || query.after));
}

function follow(
  request: FastifyRequest<Following>,
  context: ServerContext,
): AsyncGenerator<WireEvent<SeenEvent>> {
  const after = cursorOf(request);
  const updates = context.runtime.follow(keyOf(request), after.turn - 1, context.signalOf(request));
  return wireEventsOf(updates, viewerOf(request, context), after);
}
