import type { FastifySchema } from 'fastify';
import type { TurnUpdate } from '../../runtime/durable/feed.ts';
import type { ConversationKey } from '../../store/store.ts';
import type { Routes } from '../context.ts';
import { sendEvents } from '../http/sse.ts';
import { noSuchConversation, Refusal } from '../refusals.ts';
import { botMessagesIn, serverEventsOf, startOf, visibleEvents, wireEventsOf } from './events.ts';
import { keyOf, MESSAGE_BODY, messageOf, viewerOf, type MessageBody } from './request.ts';
import {
  BOT_MESSAGE,
  CONVERSATION,
  CONVERSATION_PARAMS,
  COUNT,
  EVENT_STREAM,
  FLAG,
  listOf,
  object,
  QUESTION,
  REFUSED,
  sendPlainJson,
  SENSITIVE,
  TEXT,
} from './schemas.ts';

const ANSWER = object(
  {
    turn: COUNT,
    status: { enum: ['waiting', 'ended', 'interrupted', 'failed'] },
    messages: listOf(object(BOT_MESSAGE, ['text'])),
    question: QUESTION,
    sensitive: SENSITIVE,
    reset: { ...FLAG, description: 'The customer has changed. Forget all that came before.' },
    dropped: { ...FLAG, description: 'The message was not taken. Send it again with a new id.' },
    notTaken: object({
      text: TEXT,
      button: TEXT,
      message: object({ text: TEXT, question: QUESTION }),
    }),
    error: object({ code: TEXT, message: TEXT }),
  },
  ['turn', 'status', 'messages'],
);

const SEND: FastifySchema = {
  operationId: 'sendMessage',
  summary: 'Send a message, and get its answer',
  params: CONVERSATION_PARAMS,
  querystring: object({ wait: { ...FLAG, default: true } }),
  body: MESSAGE_BODY,
  response: {
    200: {
      description: 'Answered.',
      content: { 'application/json': { schema: ANSWER }, ...EVENT_STREAM },
    },
    202: { description: 'Kept, and to be answered.', ...object({ turn: COUNT }, ['turn']) },
    default: REFUSED,
  },
};

export const messageRoutes: Routes = (app, context) => {
  sendPlainJson(app);

  app.post<{ Params: ConversationKey; Querystring: { wait: boolean }; Body: MessageBody }>(
    `${CONVERSATION}/messages`,
    { config: { access: 'visitor' }, schema: SEND },
    async (request, reply) => {
      const key = keyOf(request);
      const viewer = viewerOf(request, context);
      const isStreamed = request.headers.accept?.includes('text/event-stream');
      if (isStreamed) context.holdStream(request);
      const message = await messageOf(request.body, request, context);
      const turn = await context.accept(key, message, request);
      if (!request.query.wait) return reply.code(202).send({ turn });

      const signal = context.signalOf(request);
      if (isStreamed) {
        const updates = untilAnswered(context.runtime.follow(key, turn - 1, signal));
        const events = wireEventsOf(updates, viewer, startOf(turn));
        return sendEvents(reply, serverEventsOf(events), signal);
      }
      const answered = await context.runtime.answer(key, turn, signal);
      // The server is stopping, and another process will answer.
      if (!answered && signal.aborted) return reply.code(202).send({ turn });
      if (!answered) throw noSuchConversation();
      if (answered.events.length === 0) {
        const text = "That message was an earlier customer's, and has been erased.";
        throw new Refusal(410, 'turn_erased', text);
      }
      const events = visibleEvents(answered, viewer);
      const error = events.find((event) => event.type === 'error');
      const { status, question, sensitive, dropped, notTaken } =
        events.find((event) => event.type === 'end') ?? {};
      return {
        turn,
        status,
        messages: botMessagesIn(events),
        question,
        sensitive,
        reset: events[0]?.type === 'reset' || undefined,
        dropped,
        notTaken,
        error: error && { code: 'turn_failed', message: error.text },
      };
    },
  );
};

async function* untilAnswered(updates: AsyncIterable<TurnUpdate>): AsyncGenerator<TurnUpdate> {
  for await (const update of updates) {
    yield update;
    if (update.kind === 'answered') return;
  }
}
