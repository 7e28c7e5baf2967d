// What an operator adds to a conversation: a person's part in it, and events from outside.
import { randomUUID } from 'node:crypto';
import type { FastifyReply, FastifyRequest, FastifySchema } from 'fastify';
import type { Input } from '../../engine/turn.ts';
import type { JsonObject } from '../../json/json.ts';
import { checkEvent } from '../../runtime/initial-state.ts';
import { releaseInput, replyInput, takeInput } from '../../runtime/conversation.ts';
import type { Routes } from '../context.ts';
import { answerTurn, TURN, type TurnRoute } from './messages.ts';
import {
  CONVERSATION,
  FLAG,
  MESSAGE_ID,
  object,
  sendPlainJson,
  strictObject,
  TEXT,
} from './schemas.ts';

const AUTHOR = { ...TEXT, description: "The person's name, which the customer sees." };

const FOR_PERSON = {
  ...TURN,
  response: {
    ...TURN.response,
    409: {
      description: 'Nothing was done: another `person` has it, or the customer has changed.',
      ...object({ error: object({ code: TEXT, message: TEXT }), person: TEXT }, ['error']),
    },
  },
};

const TAKE: FastifySchema = {
  ...FOR_PERSON,
  operationId: 'takeConversation',
  summary: 'Give the conversation to a person, and silence the bot',
  body: strictObject(
    {
      id: MESSAGE_ID,
      author: AUTHOR,
      force: { ...FLAG, description: 'Take it even from another person.' },
    },
    ['author'],
  ),
};

const REPLY: FastifySchema = {
  ...FOR_PERSON,
  operationId: 'sendReply',
  summary: "Send a person's words to the customer, and take the conversation",
  body: strictObject({ id: MESSAGE_ID, author: AUTHOR, text: TEXT }, ['author', 'text']),
};

const RELEASE: FastifySchema = {
  ...FOR_PERSON,
  operationId: 'releaseConversation',
  summary: 'Give the conversation back to the bot',
  body: strictObject({
    id: MESSAGE_ID,
    author: { ...TEXT, description: 'If given, it is released only if no one else has it.' },
  }),
};

const EVENT: FastifySchema = {
  ...TURN,
  operationId: 'sendEvent',
  summary: "Deliver one of the bot's events",
  body: strictObject(
    { id: MESSAGE_ID, name: TEXT, args: { type: 'object', additionalProperties: true } },
    ['name'],
  ),
};

export const deskRoutes: Routes = (app, context) => {
  sendPlainJson(app);
  // A release needs no body.
  app.addHook('preValidation', (request, _reply, done) => {
    request.body ??= {};
    done();
  });

  function play(
    request: FastifyRequest<TurnRoute<{ id?: string }>>,
    reply: FastifyReply,
    input: Input,
  ): Promise<unknown> {
    return answerTurn(request, reply, { id: request.body.id ?? randomUUID(), input }, context);
  }

  app.post<TurnRoute<{ id?: string; author: string; force?: boolean }>>(
    `${CONVERSATION}/take`,
    { schema: TAKE },
    (request, reply) => play(request, reply, takeInput(request.body.author, request.body.force)),
  );

  app.post<TurnRoute<{ id?: string; author: string; text: string }>>(
    `${CONVERSATION}/replies`,
    { schema: REPLY },
    (request, reply) => play(request, reply, replyInput(request.body.text, request.body.author)),
  );

  app.post<TurnRoute<{ id?: string; author?: string }>>(
    `${CONVERSATION}/release`,
    { schema: RELEASE },
    (request, reply) => play(request, reply, releaseInput(request.body.author)),
  );

  app.post<TurnRoute<{ id?: string; name: string; args?: JsonObject }>>(
    `${CONVERSATION}/events`,
    { schema: EVENT },
    (request, reply) => {
      const { name, args = {} } = request.body;
      const { bot } = context.botNamed(request.params.bot);
      return play(request, reply, { kind: 'event', name, args: checkEvent(bot, name, args) });
    },
  );
};
