import { createHash } from 'node:crypto';
import { randomUUID } from 'node:crypto';
import type { WebSocket } from '@fastify/websocket';
import type { FastifyRequest } from 'fastify';
import { inputFor } from '../runtime/conversation.ts';
import type { ConversationKey } from '../store/store.ts';
import type { Routes, ServerContext } from './context.ts';
import { CLOSE, relayFrames } from './http/socket.ts';
import { answerRefusals, refusalFor, type Refusal } from './refusals.ts';
import { failureIn, isTextEvent, unansweredError } from './text-replies.ts';

interface ChatRoute {
  Headers: { bot_name: string };
  Body: { sender: string; message: string };
}

const TEXT = { type: 'string' };
const tags = ['MICA'];
const CHAT = {
  tags,
  summary: "Send a sender's message, and get the bot's",
  headers: { type: 'object', required: ['bot_name'], properties: { bot_name: TEXT } },
  body: {
    type: 'object',
    required: ['sender', 'message'],
    properties: { sender: TEXT, message: TEXT },
  },
};

export const micaRoutes: Routes = (app, context) => {
  answerRefusals(app, errorOf);

  app.get('/v1/bots', { schema: { tags, summary: "The bots' names" } }, () => [
    ...context.bots.keys(),
  ]);

  app.post<ChatRoute>('/v1/chat', { schema: CHAT }, async (request) => {
    const { bot_name: given } = request.headers;
    // Node reads a header as Latin-1, and curl sends UTF-8.
    const name = context.bots.has(given) ? given : Buffer.from(given, 'latin1').toString();
    context.botNamed(name);
    const key = keyOfSender(name, request.body.sender);
    const input = inputFor(request.body.message);
    if (!(await context.runtime.store.get(key))) await context.open(key);
    const turn = await context.accept(key, { id: randomUUID(), input }, request);
    const signal = context.signalOf(request);
    const answered = await context.runtime.answer(key, turn, signal);
    if (!answered) throw unansweredError(signal);
    const { events } = answered;
    const failure = failureIn(events);
    if (failure) throw failure;
    return events.filter(isTextEvent).map(({ text }) => ({ text }));
  });

  app.get<{ Params: { bot: string } }>(
    '/v1/ws/chat/:bot',
    {
      websocket: true,
      schema: { tags, summary: 'A WebSocket of plain text, with a conversation of its own' },
      preHandler: ({ params }, _reply, done) => {
        context.botNamed(params.bot);
        done();
      },
    },
    (socket, request) =>
      serveSocket(socket, keyOfSender(request.params.bot, randomUUID()), request, context),
  );
};

/** MICA's clients read the error's message from `detail`. */
export function errorOf({ code, message }: Refusal): object {
  return { error: { code, message }, detail: message };
}

/** The prefix keeps these apart from the native API's ids. A sender that is no valid id is hashed. */
function keyOfSender(bot: string, sender: string): ConversationKey {
  if (/^[^\p{Cc}\p{Cs}]{0,95}$/u.test(sender)) return { bot, id: `mica:${sender}` };
  return { bot, id: `mica#${createHash('sha256').update(JSON.stringify(sender)).digest('hex')}` };
}

/** Each frame is one message as plain text, so refusals and failures are sent as text too. */
async function serveSocket(
  socket: WebSocket,
  key: ConversationKey,
  request: FastifyRequest,
  context: ServerContext,
): Promise<void> {
  const opened = context.open(key);

  async function* frames(): AsyncGenerator<string> {
    await opened;
    for await (const update of context.runtime.follow(key, 0, context.signalOf(request))) {
      if (update.kind !== 'answered') continue;
      for (const { text } of update.events.filter(isTextEvent)) yield text;
      const failure = failureIn(update.events);
      if (failure) yield failure.message;
    }
  }

  await relayFrames(socket, frames(), async (text) => {
    try {
      await opened;
      await context.accept(key, { id: randomUUID(), input: inputFor(text) }, request);
      return undefined;
    } catch (error) {
      return refusalFor(error, request).message;
    }
  });
  socket.close(CLOSE.goingAway);
}
