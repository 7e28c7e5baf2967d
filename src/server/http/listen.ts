import { isIPv6 } from 'node:net';
import type { FastifyInstance } from 'fastify';
import type { ServeSettings } from '../options.ts';

const NO_SUCH_ADDRESS = 'this machine has no such address. Choose another with --host.';
const CAUSES: Record<string, string> = {
  EADDRINUSE: 'the port is in use. Stop what holds it, or choose another with --port.',
  EACCES: 'the port needs more rights. Choose one above 1023 with --port.',
  EADDRNOTAVAIL: NO_SUCH_ADDRESS,
  ENOTFOUND: NO_SUCH_ADDRESS,
  EAI_AGAIN: NO_SUCH_ADDRESS,
};

/** Resolves to the server's URL. */
export async function listen(app: FastifyInstance, settings: ServeSettings): Promise<string> {
  const { port } = settings;
  // For this name Fastify would open a second server, which would not drain with the first.
  const host = settings.host === 'localhost' ? '127.0.0.1' : settings.host;
  const name = isIPv6(host) ? `[${host}]` : host;
  try {
    await app.listen({ host, port, backlog: 4096 });
  } catch (error) {
    const cause = error instanceof Error && 'code' in error && CAUSES[String(error.code)];
    throw cause ? new Error(`can't listen on ${name}:${port}: ${cause}`) : error;
  }
  const address = app.server.address();
  return `http://${name}:${typeof address === 'object' && address ? address.port : port}`;
}
