import type { FastifySchema } from 'fastify';
import { TASK_OUTCOMES } from '../../engine/events.ts';
import type { JsonObject } from '../../json/json.ts';
import { REPORT_FILTERS, TIME } from './conversation-schemas.ts';
import {
  BOT_PARAMS,
  CONVERSATION_PARAMS,
  COUNT,
  listOf,
  object,
  REFUSED,
  TEXT,
} from './schemas.ts';

const TASKS = object(counts(...TASK_OUTCOMES, 'open'));
const TOKENS = object(counts('input', 'output', 'cached'));

export const REPORT: FastifySchema = {
  operationId: 'getReport',
  summary: "Count a bot's tasks, escalations, tokens and misunderstood messages",
  params: BOT_PARAMS,
  querystring: object(REPORT_FILTERS),
  response: {
    200: object({
      bot: TEXT,
      since: TIME,
      until: TIME,
      interval: { enum: ['hour', 'day', 'week'] },
      tasks: TASKS,
      agents: listOf(object({ agent: TEXT, tasks: TASKS })),
      versions: listOf(object({ version: TEXT, tasks: TASKS })),
      steps: listOf(
        object({ agent: TEXT, step: TEXT, ...counts('gave_up', 'abandoned', 'cancelled') }),
      ),
      escalations: listOf(
        object({
          queue: TEXT,
          ...counts('total', 'taken', 'expired', 'waiting', 'averageWaitMs', 'longestWaitMs'),
        }),
      ),
      tokens: TOKENS,
      periods: listOf(object({ start: TIME, tasks: TASKS, escalations: COUNT, tokens: TOKENS })),
      misunderstood: object({
        ...counts('total', 'grouped'),
        groups: listOf(
          object({ text: TEXT, count: COUNT, examples: listOf(object({ id: TEXT, text: TEXT })) }),
        ),
      }),
    }),
    default: REFUSED,
  },
};

export const TEST: FastifySchema = {
  operationId: 'getConversationAsTest',
  summary: 'Turn a conversation into a test',
  params: CONVERSATION_PARAMS,
  response: {
    200: { description: 'A test file.', content: { 'application/yaml': { schema: TEXT } } },
    default: REFUSED,
  },
};

function counts(...names: string[]): JsonObject {
  return Object.fromEntries(names.map((name) => [name, COUNT]));
}
