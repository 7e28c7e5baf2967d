import type { FastifySchema } from 'fastify';
import type { ConversationKey } from '../../store/store.ts';
import type { Routes } from '../context.ts';
import { conversationOf, keyOf } from './request.ts';
import { CONVERSATION, CONVERSATION_PARAMS, COUNT, object, REFUSED } from './schemas.ts';

const STOP: FastifySchema = {
  operationId: 'stopTurns',
  summary: 'Stop answering the messages that wait',
  params: CONVERSATION_PARAMS,
  querystring: object({
    turn: { ...COUNT, minimum: 1, description: 'The last turn to stop. By default all are.' },
  }),
  response: {
    202: { description: "Asked for. Each turn's `end` says how it went.", ...object({}) },
    default: REFUSED,
  },
};

export const stopRoutes: Routes = (app, context) => {
  app.post<{ Params: ConversationKey; Querystring: { turn?: number } }>(
    `${CONVERSATION}/stop`,
    { config: { access: 'visitor' }, schema: STOP },
    async (request, reply) => {
      context.botNamed(request.params.bot);
      const { accepted } = await conversationOf(request, context);
      await context.runtime.stop(
        keyOf(request),
        Math.min(request.query.turn ?? accepted, accepted),
      );
      return reply.code(202).send({});
    },
  );
};
