import { languageOf } from '../../language/packs.ts';
import { checkAgent, parseFilter, REPORT_FILTERS } from '../../runtime/durable/filter.ts';
import { reportOn } from '../../runtime/durable/report.ts';
import type { ConversationKey } from '../../store/store.ts';
import type { Routes } from '../context.ts';
import { noSuchConversation } from '../refusals.ts';
import * as schemas from './record-schemas.ts';
import { keyOf } from './request.ts';
import { CONVERSATION, sendPlainJson } from './schemas.ts';

export const recordRoutes: Routes = (app, context) => {
  const { runtime } = context;
  sendPlainJson(app);

  app.get<{ Params: { bot: string }; Querystring: Record<string, string> }>(
    '/v1/bots/:bot/report',
    { schema: schemas.REPORT },
    async ({ params, query }) => {
      const { bot } = context.botNamed(params.bot);
      const filter = { ...parseFilter(query, REPORT_FILTERS), bot: params.bot };
      await checkAgent(runtime.store, filter, bot);
      return reportOn(runtime.store, filter, languageOf(bot.locale));
    },
  );

  app.get<{ Params: ConversationKey }>(
    `${CONVERSATION}/test`,
    { schema: schemas.TEST },
    async (request, reply) => {
      const { runnable } = context.botNamed(request.params.bot);
      const stored = await runtime.export(keyOf(request));
      if (!stored) throw noSuchConversation();
      const { testFromStored } = await import('../../testing/replay/to-test.ts');
      const { yaml } = await testFromStored(runnable, stored, context.signalOf(request));
      return reply.type('application/yaml; charset=utf-8').send(yaml);
    },
  );
};
