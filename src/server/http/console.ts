import { format } from 'node:util';
import type { FastifyBaseLogger } from 'fastify';

/** Graphile Worker prints past its own logger while the database is away, and all lines must be JSON. */
export function logConsoleErrors(log: FastifyBaseLogger): void {
  // The first line only: an error's other fields may hold a query, with its values.
  console.error = console.trace = (...parts: unknown[]) =>
    log.warn(format(...parts).split('\n')[0]);
}
