import { createHash } from 'node:crypto';
import { randomUUID } from 'node:crypto';
import type { WebSocket } from '@fastify/websocket';
import type { FastifyRequest } from 'fastify';
import type { TurnEvent } from '../engine/events.ts';
import type { Input } from '../engine/turn.ts';
import { isJsonObject, parseJson } from '../json/json.ts';
import { inputFor } from '../runtime/conversation.ts';
import { signedText } from '../runtime/durable/meanwhile.ts';
import { isUnasked } from '../runtime/failure.ts';
import type { ConversationKey } from '../store/store.ts';
import type { Routes, ServerContext } from './context.ts';
import { CLOSE, relayFrames } from './http/socket.ts';
import type { BotMessage } from './native/events.ts';
import { answerRefusals, Refusal, refusalFor } from './refusals.ts';
import {
  failureIn,
  inputAfterUnsent,
  isTextEvent,
  unansweredError,
  unsentBefore,
} from './text-replies.ts';

interface ChatRoute {
  Headers: { bot_name: string };
  Body: { sender: string; message: string; question?: string };
}

interface SocketRoute {
  Params: { bot: string };
  Querystring: { format: 'text' | 'json' };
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
    properties: { sender: TEXT, message: TEXT, question: TEXT },
  },
};
const SOCKET = {
  tags,
  summary: 'A WebSocket of plain text or JSON, with a conversation of its own',
  querystring: {
    type: 'object',
    properties: { format: { enum: ['text', 'json'], default: 'text' } },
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
    const { bot } = context.botNamed(name);
    const key = keyOfSender(name, request.body.sender);
    const { store } = context.runtime;
    const sent = inputFor(request.body.message, [], request.body.question);
    const stored = await store.get(key);
    if (!stored) await context.open(key);
    const input = await inputAfterUnsent(store, stored, sent, bot);
    const turn = await context.accept(key, { id: randomUUID(), input }, request);
    const signal = context.signalOf(request);
    const answered = await context.runtime.answer(key, turn, signal);
    if (!answered) throw unansweredError(signal);
    const { events } = answered;
    const failure = failureIn(events, bot);
    if (failure) throw failure;
    const { since } = await unsentBefore(store, key, turn, bot);
    return [...since, answered].flatMap((each) => messagesIn(each.events));
  });

  app.get<SocketRoute>(
    '/v1/ws/chat/:bot',
    {
      websocket: true,
      schema: SOCKET,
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
export function errorOf({ code, message, dropped }: Refusal): object {
  return { error: { code, message, dropped }, detail: message };
}

/** MICA's clients show only `text`, so a person's name is in that too. */
function messagesIn(events: TurnEvent[]): BotMessage[] {
  return events.filter(isTextEvent).map((event) => ({
    text: signedText(event),
    author: 'author' in event ? event.author : undefined,
    buttons: event.buttons,
    question: event.question,
  }));
}

function inputOfJson(text: string): Input {
  const frame = parseJson(text);
  const { message, question } = isJsonObject(frame) ? frame : {};
  if (typeof message === 'string' && (question === undefined || typeof question === 'string')) {
    return inputFor(message, [], question);
  }
  throw new Refusal(400, 'invalid_request', 'Send JSON such as {"message": "Hello"}.');
}

/** The prefix keeps these apart from the native API's ids. A sender that is no valid id is hashed. */
function keyOfSender(bot: string, sender: string): ConversationKey {
  if (/^[^\p{Cc}\p{Cs}]{0,95}$/u.test(sender)) return { bot, id: `mica:${sender}` };
  return { bot, id: `mica#${createHash('sha256').update(JSON.stringify(sender)).digest('hex')}` };
}

/** Each frame is one message. Plain text, as MICA has it, has no room for a question's id. */
async function serveSocket(
  socket: WebSocket,
  key: ConversationKey,
  request: FastifyRequest<SocketRoute>,
  context: ServerContext,
): Promise<void> {
  const isJson = request.query.format === 'json';
  const refused = (refusal: Refusal): string =>
    isJson ? JSON.stringify(errorOf(refusal)) : refusal.message;
  const opened = context.open(key);

  async function* frames(): AsyncGenerator<string> {
    await opened;
    for await (const update of context.runtime.follow(key, 0, context.signalOf(request))) {
      if (update.kind !== 'answered') continue;
      for (const each of messagesIn(update.events)) yield isJson ? JSON.stringify(each) : each.text;
      const failure = failureIn(update.events, context.botNamed(key.bot).bot);
      if (failure && !isUnasked(update)) yield refused(failure);
    }
  }

  await relayFrames(socket, frames(), async (text) => {
    try {
      await opened;
      const input = isJson ? inputOfJson(text) : inputFor(text);
      await context.accept(key, { id: randomUUID(), input }, request);
      return undefined;
    } catch (error) {
      return refused(refusalFor(error, request));
    }
  });
  socket.close(CLOSE.goingAway);
}
