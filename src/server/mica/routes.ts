import { randomUUID } from 'node:crypto';
import { inputFor } from '../../runtime/input.ts';
import type { Routes } from '../context.ts';
import { answerRefusals } from '../refusals.ts';
import { answerOf, failureIn, isSpoken } from '../spoken.ts';
import { errorOf } from './errors.ts';
import { keyOfSender } from './sender.ts';
import { chatOver } from './socket.ts';

interface Chat {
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

  app.post<Chat>('/v1/chat', { schema: CHAT }, async (request) => {
    const { bot_name: given } = request.headers;
    // Node reads a header as Latin-1, and curl sends UTF-8.
    const name = context.bots.has(given) ? given : Buffer.from(given, 'latin1').toString();
    context.botNamed(name);
    const key = keyOfSender(name, request.body.sender);
    const input = inputFor(request.body.message);
    if (!(await context.runtime.store.get(key))) await context.open(key);
    const turn = await context.accept(key, { id: randomUUID(), input }, request);
    const { events } = await answerOf(context, key, turn, context.signalOf(request));
    const failure = failureIn(events);
    if (failure) throw failure;
    return events.filter(isSpoken).map(({ text }) => ({ text }));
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
      chatOver(socket, keyOfSender(request.params.bot, randomUUID()), request, context),
  );
};
