import type { FastifyInstance } from 'fastify';
import { refusalFor } from '../refusals.ts';

/** MICA's clients look for a refusal's words in `detail`. */
export function answerAsMica(app: FastifyInstance, more?: (error: unknown) => object): void {
  app.setErrorHandler((error, request, reply) => {
    const { status, code, message, retryAfter } = refusalFor(error, request);
    if (retryAfter !== undefined) reply.header('retry-after', retryAfter);
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    return reply.code(status).send({ error: { code, message }, detail: message, ...more?.(error) });
  });
}
