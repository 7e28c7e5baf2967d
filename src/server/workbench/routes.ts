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

/** With `--dev`: the page, the bot's files after each save, and its graphs. */
export const workbenchRoutes: Routes = async (app, context) => {
  if (!context.options.dev) return;
  const [{ Reloader }, { drawGraph: draw }] = await Promise.all([
    import('./reloader.ts'),
    import('./draw.ts'),
  ]);

  // Only the command line's bots: a deployed one has no files to edit.
  const reloaders = new Map<string, Reloader>();
  for (const path of context.options.paths) {
    const entry = (await compileBot(path)).bot?.files[0];
    const [name] = [...context.bots].find(([, { bot }]) => bot.files[0] === entry) ?? [];
    if (name !== undefined) reloaders.set(name, new Reloader(context, name, path));
  }
  app.addHook('onClose', () => Promise.all([...reloaders.values()].map((each) => each.close())));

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
    ({ params, query }) => draw(reloaderOf(params.bot).running, query.agent),
  );
};

async function* asEvents(views: AsyncIterable<BotView>): AsyncGenerator<ServerEvent> {
  for await (const view of views) yield { data: JSON.stringify(view) };
}
