import { randomUUID } from 'node:crypto';
import swagger from '@fastify/swagger';
import websocket from '@fastify/websocket';
import fastify, { type FastifyInstance, type FastifyReply } from 'fastify';
import { guardOrigins } from '../guards/origins.ts';
import { logFilterOf } from '../ops/redactor.ts';
import type { ServeOptions } from '../options.ts';
import { answerRefusals, Refusal } from '../refusals.ts';

/** An id of 200 characters, each of four bytes, percent-encoded. */
const LONGEST_PARAMETER = 2400;
const SLOWEST_REQUEST_MS = 60_000;

/** Fastify as all routes find it: its log, its errors, WebSockets, OpenAPI and the origin checks. */
export async function createApp(options: ServeOptions): Promise<FastifyInstance> {
  const app = fastify({
    logger: {
      // Raised once it listens, so that the first line is ours.
      level: 'warn',
      formatters: { level: (level) => ({ level }) },
      hooks: { streamWrite: logFilterOf(options.env) },
      // The route and not the URL, which may hold a customer's id or a channel's token.
      serializers: { req: ({ method, routeOptions }) => ({ method, url: routeOptions.url }) },
    },
    genReqId: () => randomUUID(),
    bodyLimit: options.maxBody,
    requestTimeout: SLOWEST_REQUEST_MS,
    trustProxy: options.trustProxy ?? false,
    routerOptions: { maxParamLength: LONGEST_PARAMETER },
    ajv: { customOptions: { removeAdditional: false, coerceTypes: true, allowUnionTypes: true } },
    schemaErrorFormatter([fault], part) {
      const key = fault?.params.additionalProperty;
      const cause = typeof key === 'string' ? `has an unknown key, "${key}"` : fault?.message;
      return new Error(`${part}${fault?.instancePath ?? ''} ${cause ?? 'is not valid'}.`);
    },
    frameworkErrors(_error, _request, reply: FastifyReply) {
      const message = 'The URL is too long, or wrongly percent-encoded.';
      reply.code(400).send({ error: { code: 'invalid_request', message } });
    },
  });
  app.decorateRequest('role', 'stranger');
  answerRefusals(app, ({ code, message }) => ({ error: { code, message } }));
  app.setNotFoundHandler(() => {
    throw new Refusal(404, 'unknown_route', 'There is no such route. /openapi.json lists them.');
  });
  app.addHook('onRequest', (_request, reply, done) => {
    reply.headers({ 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' });
    done();
  });
  await app.register(websocket, {
    options: { maxPayload: options.maxBody },
    errorHandler(error, socket, request) {
      request.log.warn({ cause: error.message }, 'socket failed');
      socket.close(1011);
    },
  });
  await guardOrigins(app, options);
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Troupe', version: options.version },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
  });
  return app;
}
