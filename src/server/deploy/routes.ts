import { setTimeout as sleep } from 'node:timers/promises';
import { Busboy } from '@fastify/busboy';
import type { FastifyInstance } from 'fastify';
import type { Routes, ServerContext } from '../context.ts';
import { errorOf } from '../mica.ts';
import { object } from '../native/schemas.ts';
import { answerRefusals, Refusal } from '../refusals.ts';
import { lowerLimits } from './confine.ts';
import type { Deployer, Upload } from './deployer.ts';
import { InvalidBot } from './open.ts';
import { RESTART, versionRoutes } from './versions.ts';
import { MB, ZIP_LIMITS } from './zip.ts';

/** Fastify gives a plugin ten seconds. Bots that take longer to open are added after the server listens. */
const STARTUP_WAIT_MS = 7000;

export function deployRoutes(deployer: Deployer): Routes {
  return async (app, context) => {
    await app.register(async (scope) => versionRoutes(deployer)(scope, context));
    await app.register((scope) => uploadRoute(scope, context, deployer));
  };
}

async function uploadRoute(
  app: FastifyInstance,
  context: ServerContext,
  deployer: Deployer,
): Promise<void> {
  await lowerLimits(context);
  const unwatch = context.runtime.store.watch(({ kind }) => {
    if (kind === 'deployed' || kind === 'unknown') void deployer.sync();
  });
  app.addHook('onClose', unwatch);

  answerRefusals(app, (refusal) => ({
    ...errorOf(refusal),
    ...(refusal instanceof InvalidBot && { diagnostics: refusal.diagnostics }),
  }));
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  app.post<{ Querystring: { restart?: boolean } }>(
    '/v1/deploy',
    {
      config: { access: 'admin' },
      bodyLimit: ZIP_LIMITS.packedMb * MB,
      schema: {
        summary: 'Deploy the zip in the field "file" of a form',
        tags: ['MICA'],
        querystring: object({ restart: RESTART }),
      },
    },
    async ({ body, headers, query }) => {
      const upload = await parseUpload(body, headers['content-type']);
      const { served, previous } = await deployer.deploy(upload, query);
      const {
        bot: { name: bot },
        version,
        runnable: { warnings },
      } = served;
      const message = `Successfully deployed bot: ${bot}`;
      return { status: 200, message, data: null, bot, version, previous, warnings };
    },
  );

  await Promise.race([deployer.sync(), sleep(STARTUP_WAIT_MS, undefined, { ref: false })]);
}

/** The field `file` of a multipart form. Throws a `Refusal`. */
async function parseUpload(body: unknown, type = ''): Promise<Upload> {
  const files: { filename: string; chunks: Buffer[] }[] = [];
  try {
    const form = new Busboy({ headers: { 'content-type': type }, limits: { parts: 20 } });
    form.on('file', (field, stream, filename) => {
      const chunks: Buffer[] = [];
      if (field === 'file') files.push({ filename, chunks });
      stream.on('data', (chunk: Buffer) => chunks.push(chunk));
      stream.on('error', (error) => form.emit('error', error));
    });
    await new Promise((resolve, reject) =>
      form.on('finish', resolve).on('error', reject).end(body),
    );
  } catch {
    throw badUpload();
  }
  const [file] = files;
  if (!file || files.length > 1 || !/\.zip$/i.test(file.filename)) throw badUpload();
  return { filename: file.filename, zip: Buffer.concat(file.chunks) };
}

function badUpload(): Refusal {
  const message = 'Send one .zip in the field "file" of a form, as in: curl -F file=@bot.zip';
  return new Refusal(400, 'bad_upload', message);
}
