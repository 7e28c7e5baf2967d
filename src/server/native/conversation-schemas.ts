import type { FastifySchema } from 'fastify';
import {
  COUNT,
  EXPIRY,
  FLAG,
  ID,
  listOf,
  object,
  OF_BOT,
  OF_CONVERSATION,
  only,
  REFUSED,
  TEXT,
} from './schemas.ts';

const TIME = { type: 'string', format: 'date-time' };
const ANY_OBJECT = { type: 'object', additionalProperties: true };

const OVERVIEW = {
  bot: TEXT,
  id: TEXT,
  turns: COUNT,
  waiting: { ...COUNT, description: 'How many messages are still to be answered.' },
  createdAt: TIME,
  updatedAt: TIME,
  expiresAfter: EXPIRY,
};

export const CREATE: FastifySchema = {
  operationId: 'createConversation',
  summary: 'Start a conversation',
  params: OF_BOT,
  body: only({
    id: ID,
    args: { ...ANY_OBJECT, description: 'Starting values, by "arg" or "agent.arg".' },
    agent: { ...TEXT, description: 'Runs this agent alone.' },
    start: { ...FLAG, description: "Queues the bot's opening turn." },
    visitor: { ...FLAG, description: 'Makes a token that opens only this conversation.' },
    expiresAfter: EXPIRY,
  }),
  response: { 201: object({ id: TEXT, token: TEXT }, ['id']), default: REFUSED },
};

export const LIST: FastifySchema = {
  operationId: 'listConversations',
  summary: "List a bot's conversations, by id",
  params: OF_BOT,
  querystring: object({
    after: { ...ID, description: 'The "next" of the page before.' },
    limit: { ...COUNT, minimum: 1, maximum: 1000, default: 100 },
  }),
  response: {
    200: object({ conversations: listOf(object(OVERVIEW)), next: TEXT }, ['conversations']),
    default: REFUSED,
  },
};

export const READ: FastifySchema = {
  operationId: 'getConversation',
  summary: 'Read what has been said',
  params: OF_CONVERSATION,
  response: {
    200: object({
      ...OVERVIEW,
      messages: listOf(object({ role: { enum: ['user', 'bot'] }, agent: TEXT, text: TEXT })),
      args: { ...ANY_OBJECT, description: 'By agent. Not for a visitor.' },
    }),
    default: REFUSED,
  },
};

export const EXPORT: FastifySchema = {
  operationId: 'exportConversation',
  summary: 'Export all that is kept of a conversation',
  params: OF_CONVERSATION,
  response: {
    200: object({ ...OVERVIEW, version: COUNT, state: ANY_OBJECT, turns: listOf(ANY_OBJECT) }),
    default: REFUSED,
  },
};

export const EXPIRE: FastifySchema = {
  operationId: 'expireConversation',
  summary: 'Set when a conversation expires',
  params: OF_CONVERSATION,
  body: only({ expiresAfter: EXPIRY }, ['expiresAfter']),
  response: { 200: object(OVERVIEW), default: REFUSED },
};

export const DELETE: FastifySchema = {
  operationId: 'deleteConversation',
  summary: 'Delete a conversation',
  params: OF_CONVERSATION,
  response: { 204: { type: 'null', description: 'It is gone.' }, default: REFUSED },
};
