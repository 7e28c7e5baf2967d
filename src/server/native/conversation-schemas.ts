import type { FastifySchema } from 'fastify';
import { TASK_OUTCOMES } from '../../engine/events.ts';
import { STATUSES } from '../../store/records.ts';
import {
  BOT_PARAMS,
  CONVERSATION_PARAMS,
  COUNT,
  EXPIRY,
  FLAG,
  ID,
  listOf,
  object,
  QUESTION,
  REFUSED,
  SENSITIVE,
  strictObject,
  TEXT,
} from './schemas.ts';

export const TIME = { type: 'string', format: 'date-time' };
const ANY_OBJECT = { type: 'object', additionalProperties: true };

const INFO = {
  bot: TEXT,
  id: TEXT,
  turns: COUNT,
  waiting: { ...COUNT, description: 'How many messages are still to be answered.' },
  createdAt: TIME,
  updatedAt: TIME,
  expiresAfter: EXPIRY,
};

const STANDING = {
  status: { enum: [...STATUSES] },
  version: { ...TEXT, description: "The bot's version in the last turn." },
  preview: { ...TEXT, description: 'The last message as plain text, shortened.' },
  previewBy: { enum: ['user', 'bot', 'person'] },
  escalation: object({
    queue: TEXT,
    since: TIME,
    until: TIME,
    person: TEXT,
    summary: TEXT,
    tasks: listOf(object({ agent: TEXT, title: TEXT, args: ANY_OBJECT, question: TEXT })),
  }),
};

const MOMENT = { ...TEXT, description: 'ISO 8601, or how long ago, such as 12h or 7d.' };
export const REPORT_FILTERS = { since: MOMENT, until: MOMENT, agent: TEXT, version: TEXT };

export const CREATE: FastifySchema = {
  operationId: 'createConversation',
  summary: 'Start a conversation',
  security: [{ token: [] }, { jwt: [] }],
  params: BOT_PARAMS,
  body: strictObject({
    id: ID,
    args: { ...ANY_OBJECT, description: 'Starting values, by "arg" or "agent.arg".' },
    session: { ...ANY_OBJECT, description: 'Session values, by name.' },
    agent: { ...TEXT, description: 'Runs this agent alone.' },
    language: { ...TEXT, maxLength: 100, description: "One of the bot's languages, such as es." },
    start: { ...FLAG, description: "Queues the bot's opening turn." },
    visitor: { ...FLAG, description: 'Makes a token that opens only this conversation.' },
    expiresAfter: EXPIRY,
  }),
  response: { 201: object({ id: TEXT, token: TEXT }, ['id']), default: REFUSED },
};

export const LIST: FastifySchema = {
  operationId: 'listConversations',
  summary: "List a bot's conversations",
  params: BOT_PARAMS,
  querystring: object({
    status: { ...TEXT, enum: [...STATUSES] },
    outcome: { ...TEXT, enum: [...TASK_OUTCOMES] },
    ...REPORT_FILTERS,
    queue: TEXT,
    person: TEXT,
    search: { ...TEXT, description: 'Text in the id or in a message, in any case.' },
    order: { ...TEXT, enum: ['id', 'recent'] },
    after: { ...ID, maxLength: 220, description: 'The "next" of the page before.' },
    limit: { ...COUNT, minimum: 1, maximum: 1000, default: 100 },
  }),
  response: {
    200: object({ conversations: listOf(object({ ...INFO, ...STANDING })), next: TEXT }, [
      'conversations',
    ]),
    default: REFUSED,
  },
};

export const READ: FastifySchema = {
  operationId: 'getConversation',
  summary: 'Read what has been said',
  params: CONVERSATION_PARAMS,
  response: {
    200: object({
      ...INFO,
      ...STANDING,
      messages: listOf(
        object({
          role: { enum: ['user', 'bot', 'person'] },
          agent: TEXT,
          author: TEXT,
          text: TEXT,
        }),
      ),
      question: QUESTION,
      sensitive: SENSITIVE,
      session: { ...ANY_OBJECT, description: 'If the bot declares any. Not for a visitor.' },
      args: { ...ANY_OBJECT, description: 'By agent. Not for a visitor.' },
    }),
    default: REFUSED,
  },
};

export const EXPORT: FastifySchema = {
  operationId: 'exportConversation',
  summary: 'Export all that is kept of a conversation',
  params: CONVERSATION_PARAMS,
  response: {
    200: object({ ...INFO, version: COUNT, state: ANY_OBJECT, turns: listOf(ANY_OBJECT) }),
    default: REFUSED,
  },
};

const QUEUED = { ...COUNT, description: 'The turn that sets the session values.' };
const STOPPING = 'The turn is kept, and another process will answer it.';

export const SIGN_IN: FastifySchema = {
  operationId: 'signIn',
  summary: "Sign a visitor's conversation in, with the site's JWT",
  security: [{ token: [], jwt: [] }],
  params: CONVERSATION_PARAMS,
  response: {
    200: object({ turn: QUEUED }),
    202: { description: STOPPING, ...object({ turn: QUEUED }) },
    default: REFUSED,
  },
};

export const UPDATE: FastifySchema = {
  operationId: 'expireConversation',
  summary: "Set a conversation's session values, or when it expires",
  params: CONVERSATION_PARAMS,
  body: strictObject({
    expiresAfter: EXPIRY,
    session: {
      ...ANY_OBJECT,
      type: ['object', 'null'],
      description: 'The values to change. Null clears one, or all of them.',
    },
  }),
  response: {
    200: object({ ...INFO, turn: QUEUED }),
    202: { description: STOPPING, ...object({ ...INFO, turn: QUEUED }) },
    default: REFUSED,
  },
};

export const DELETE: FastifySchema = {
  operationId: 'deleteConversation',
  summary: 'Delete a conversation',
  params: CONVERSATION_PARAMS,
  response: { 204: { type: 'null', description: 'It is gone.' }, default: REFUSED },
};
