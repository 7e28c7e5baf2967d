import { languageOf } from '../../language/packs.ts';
import { checkAgent, parseFilter, REPORT_FILTERS } from '../../runtime/durable/filter.ts';
import { reportOn } from '../../runtime/durable/report.ts';
import type { Routes } from '../context.ts';
import * as schemas from './record-schemas.ts';
import { sendPlainJson } from './schemas.ts';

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
};
