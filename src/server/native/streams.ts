import type { WebSocket } from '@fastify/websocket';
import type { FastifyRequest, FastifySchema } from 'fastify';
import { isJsonObject, parseJson } from '../../json/json.ts';
import { pendingIn } from '../../runtime/durable/pending.ts';
import type { ConversationKey } from '../../store/store.ts';
import type { Routes, ServerContext } from '../context.ts';
import { CLOSE, relayFrames } from '../http/socket.ts';
import { sendEvents } from '../http/sse.ts';
import { Refusal, refusalFor } from '../refusals.ts';
import type { RefusedFrame, WireEvent } from '../wire.ts';
import {
  parseCursor,
  serverEventsOf,
  wireEventsOf,
  type ClientEvent,
  type Cursor,
} from './events.ts';
import {
  conversationOf,
  hasExpired,
  keyOf,
  MESSAGE_BODY,
  messageOf,
  viewerOf,
  type ConversationRequest,
  type MessageBody,
} from './request.ts';
import {
  CONVERSATION,
  CONVERSATION_PARAMS,
  EVENT_STREAM,
  FLAG,
  object,
  REFUSED,
  sendPlainJson,
  TEXT,
} from './schemas.ts';

interface FollowRoute {
  Params: ConversationKey;
  Querystring: { after: string; pending: boolean };
}

const FOLLOW: FastifySchema = {
  params: CONVERSATION_PARAMS,
  querystring: object({
    after: { ...TEXT, default: '0', description: 'A cursor. Last-Event-ID goes before it.' },
    pending: { ...FLAG, default: false, description: 'Adds the messages that wait for an answer.' },
  }),
};

const EVENTS: FastifySchema = {
  ...FOLLOW,
  operationId: 'followConversation',
  summary: "Follow a conversation's events",
  response: { 200: { description: 'They go on.', content: EVENT_STREAM }, default: REFUSED },
};

const SOCKET: FastifySchema = {
  ...FOLLOW,
  operationId: 'openSocket',
  summary: 'Send messages and follow events over a WebSocket',
  response: { 101: { type: 'null', description: 'Upgraded.' }, default: REFUSED },
};

export const streamRoutes: Routes = (app, context) => {
  sendPlainJson(app);
  const config = { access: 'visitor' } as const;

  /** Validates early, because a stream can't be refused once it has begun. */
  async function preHandler(request: FastifyRequest<FollowRoute>): Promise<void> {
    context.botNamed(request.params.bot);
    const { answered } = await conversationOf(request, context);
    if (cursorOf(request).turn <= answered + 1) return;
    throw new Refusal(400, 'invalid_cursor', `The conversation has had only ${answered} turns.`);
  }

  app.get<FollowRoute>(
    `${CONVERSATION}/events`,
    { config, schema: EVENTS, preHandler, exposeHeadRoute: false },
    (request, reply) => {
      context.holdStream(request);
      const events = serverEventsOf(follow(request, context));
      return sendEvents(reply, events, context.signalOf(request));
    },
  );

  app.route<FollowRoute>({
    method: 'GET',
    url: `${CONVERSATION}/socket`,
    config,
    schema: SOCKET,
    preHandler,
    handler() {
      throw new Refusal(426, 'upgrade_required', 'Connect to this route with a WebSocket.');
    },
    wsHandler: (socket, request) => serveSocket(socket, follow(request, context), request, context),
  });
};

function cursorOf({ headers, query }: FastifyRequest<FollowRoute>): Cursor {
  return parseCursor(String(headers['last-event-id'] || query.after));
}

function follow(
  request: FastifyRequest<FollowRoute>,
  context: ServerContext,
): AsyncGenerator<WireEvent<ClientEvent>> {
  const after = cursorOf(request);
  const { runtime } = context;
  const [key, viewer] = [keyOf(request), viewerOf(request, context)];
  const pending = request.query.pending ? () => pendingIn(runtime.store, key, viewer) : undefined;
  const updates = runtime.follow(key, after.turn - 1, context.signalOf(request), pending);
  return wireEventsOf(updates, viewer, after);
}

/** Each frame is JSON: a message from the client, and an event or a refusal from the server. */
export async function serveSocket(
  socket: WebSocket,
  events: AsyncIterable<object>,
  request: ConversationRequest,
  context: ServerContext,
): Promise<void> {
  const validate = request.compileValidationSchema(MESSAGE_BODY);
  const isMessage = (frame: unknown): frame is MessageBody => validate(frame);

  async function* frames(): AsyncGenerator<string> {
    for await (const event of events) {
      const frame = JSON.stringify(event);
      yield request.filter?.(frame) ?? frame;
    }
  }

  await relayFrames(socket, frames(), async (text) => {
    const frame = parseJson(text);
    try {
      context.count(request);
      if (!isMessage(frame)) {
        throw new Refusal(400, 'invalid_request', 'Send JSON such as {"text": "Hello"}.');
      }
      await context.accept(keyOf(request), await messageOf(frame, request, context), request);
      return undefined;
    } catch (error) {
      const { code, message, retryAfter } = refusalFor(error, request);
      const id = isJsonObject(frame) && typeof frame.id === 'string' ? frame.id : undefined;
      const refused: RefusedFrame = { type: 'refused', id, error: { code, message }, retryAfter };
      return JSON.stringify(refused);
    }
  });
  if (hasExpired(request)) socket.close(CLOSE.policy, 'jwt_expired');
  else socket.close(context.isDraining ? CLOSE.goingAway : CLOSE.normal);
}
