import { isIP } from 'node:net';
import cors from '@fastify/cors';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { ServeSettings } from '../options.ts';
import { Refusal } from '../refusals.ts';

/** Keeps other sites' pages from using a browser to reach the server. */
export async function guardOrigins(app: FastifyInstance, settings: ServeSettings): Promise<void> {
  const { allowHost = [], allowOrigin = [] } = settings;
  const names = new Set(['localhost', settings.host.toLowerCase(), ...allowHost]);
  const allowsAll = allowOrigin.includes('*');

  function refusalOf({ headers: { host = '', origin } }: FastifyRequest): Refusal | undefined {
    const name = host.toLowerCase().replace(/:\d+$/, '');
    // DNS rebinding needs a name, so an address is always safe.
    if (!names.has(name) && !isIP(name.replace(/^\[(.*)\]$/, '$1'))) {
      const text = 'The server does not answer under this name. Add it with --allow-host.';
      return new Refusal(403, 'host_not_allowed', text);
    }
    if (origin === undefined || allowsAll || allowOrigin.includes(origin)) return undefined;
    if (origin.replace(/^https?:\/\//, '') === host.toLowerCase()) return undefined;
    const text = 'Pages of this origin may not call the server. Add it with --allow-origin.';
    return new Refusal(403, 'origin_not_allowed', text);
  }

  app.addHook('onRequest', (request, _reply, done) => done(refusalOf(request)));
  if (allowOrigin.length === 0) return;
  // With no list of headers it allows those that are asked for: `bot_name`, and each SDK's own.
  await app.register(cors, {
    origin: allowsAll ? '*' : allowOrigin,
    methods: ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'],
    exposedHeaders: ['retry-after'],
    maxAge: 600,
  });
}
