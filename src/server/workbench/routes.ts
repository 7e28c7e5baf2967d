import { compileBot } from '../../compiler/compile.ts';
import type { Routes } from '../context.ts';
import { sendEvents, type ServerEvent } from '../http/sse.ts';
import { sendPage } from '../pages.ts';
import { Refusal } from '../refusals.ts';
import type { Reloader } from './reloader.ts';
import type { BotView } from './view.ts';

interface BotRoute {
  Params: { bot: string };
}

/** The routes that fill the page. An export is not among them: with stars, it would be no copy. */
const FILTERED = /^\/(?:dev|v1\/bots)\/:bot\/(?!.*\/export$)/;

/**
 * With `--dev`: the page, the bot's files after each save, and its graphs. It takes the root scope,
 * since it also filters what the routes of conversations send to an operator.
 */
export const workbenchRoutes: Routes = async (app, context) => {
  if (!context.options.dev) return;
  const [{ Reloader }, { drawGraph: draw }, { BotSecrets }, { createFilter }] = await Promise.all([
    import('./reloader.ts'),
    import('./draw.ts'),
    import('./secrets.ts'),
    import('./filter.ts'),
  ]);

  // Only the command line's bots: a deployed one has no files to edit.
  const reloaders = new Map<string, Reloader>();
  for (const path of context.options.paths) {
    const entry = (await compileBot(path)).bot?.files[0];
    const [name] = [...context.bots].find(([, { bot }]) => bot.files[0] === entry) ?? [];
    if (name === undefined) continue;
    const secrets = new BotSecrets();
    await secrets.learn(context.botNamed(name).runnable);
    reloaders.set(name, new Reloader(context, name, path, secrets));
  }
  app.addHook('onClose', () => Promise.all([...reloaders.values()].map((each) => each.close())));

  app.addHook<BotRoute>('preValidation', (request, _reply, done) => {
    const { role, routeOptions, params } = request;
    const isOperator = role === 'operator' || role === 'admin';
    if (isOperator && FILTERED.test(routeOptions.url ?? '')) {
      const reloader = reloaders.get(params.bot);
      request.filter = reloader && createFilter(reloader.secrets);
    }
    done();
  });
  app.addHook('onSend', (request, _reply, payload, done) =>
    done(null, request.filter && typeof payload === 'string' ? request.filter(payload) : payload),
  );

  function reloaderOf(name: string): Reloader {
    const reloader = reloaders.get(name);
    if (reloader) return reloader;
    throw new Refusal(
      404,
      'unknown_bot',
      'Only a bot that troupe serve was started with has a workbench.',
    );
  }

  // A browser sends no token for a page, so this is an empty frame that asks for one.
  app.get<BotRoute>(
    '/dev/:bot',
    { config: { access: 'anyone' }, schema: { hide: true } },
    ({ params: { bot } }, reply) =>
      sendPage(reply, { entry: 'workbench', title: `${bot} · workbench`, bot }),
  );

  app.get<BotRoute>('/dev/:bot/events', { schema: { hide: true } }, (request, reply) => {
    const reloader = reloaderOf(request.params.bot);
    context.holdStream(request);
    const signal = context.signalOf(request);
    return sendEvents(reply, asEvents(reloader.views(signal)), signal);
  });

  const querystring = { type: 'object', properties: { agent: { type: 'string' } } };
  app.get<BotRoute & { Querystring: { agent?: string } }>(
    '/dev/:bot/graph',
    { schema: { hide: true, querystring } },
    ({ params, query }) => {
      const { running, secrets } = reloaderOf(params.bot);
      return draw(running, query.agent, secrets.redact);
    },
  );
};

async function* asEvents(views: AsyncIterable<BotView>): AsyncGenerator<ServerEvent> {
  for await (const view of views) yield { data: JSON.stringify(view) };
}
