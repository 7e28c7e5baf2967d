import { setTimeout as sleep } from 'node:timers/promises';
import type { Routes } from '../context.ts';
import { errorOf } from '../mica/errors.ts';
import { answerRefusals } from '../refusals.ts';
import { lowerLimits } from './caps.ts';
import { Rejection } from './check.ts';
import { Deployer } from './deployer.ts';
import { uploadIn } from './upload.ts';
import { MB, ZIP_LIMITS } from './zip.ts';

/** Fastify gives a plugin ten seconds. Bots that take longer to open join once it listens. */
const LONGEST_START_MS = 7000;

export const deployRoutes: Routes = async (app, context) => {
  await lowerLimits(context);
  const deployer = new Deployer(context);
  const unwatch = context.runtime.store.watch(({ kind }) => {
    if (kind === 'deployed' || kind === 'unknown') void deployer.catchUp();
  });
  app.addHook('onClose', unwatch);

  answerRefusals(app, (refusal) => ({
    ...errorOf(refusal),
    ...(refusal instanceof Rejection && { diagnostics: refusal.diagnostics }),
  }));
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  app.post(
    '/v1/deploy',
    {
      config: { access: 'admin' },
      bodyLimit: ZIP_LIMITS.packedMb * MB,
      schema: { summary: 'Deploy the zip in the field "file" of a form', tags: ['MICA'] },
    },
    async ({ body, headers }) => {
      const { bot, runnable } = await deployer.deploy(
        await uploadIn(body, headers['content-type']),
      );
      const message = `Successfully deployed bot: ${bot.name}`;
      return { status: 200, message, data: null, bot: bot.name, warnings: runnable.warnings };
    },
  );

  await Promise.race([deployer.catchUp(), sleep(LONGEST_START_MS, undefined, { ref: false })]);
};
