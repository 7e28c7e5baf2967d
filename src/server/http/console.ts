import { format } from 'node:util';
import type { FastifyBaseLogger } from 'fastify';

/** Node's warnings and some libraries write to the console, and every line of the log must be JSON. */
export function logConsoleErrors(log: FastifyBaseLogger): void {
  // The first line only: an error's other fields may hold a query, with its values.
  console.error = console.trace = (...parts: unknown[]) =>
    log.warn(format(...parts).split('\n')[0]);
}
