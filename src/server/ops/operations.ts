import type { FastifyInstance } from 'fastify';
import type { TurnObserver } from '../../runtime/durable/worker.ts';
import type { Lease } from '../../store/store.ts';
import type { ServedBot } from '../context.ts';
import { Metrics } from './metrics.ts';
import { observerOf } from './observer.ts';
import { startTracing } from './tracing.ts';

/** A server's logs of turns, its metrics and its traces. */
export interface Operations {
  observe(lease: Lease): TurnObserver;
  /** Comes before the routes that are to be counted. */
  serveMetrics(): void;
  /** Sends the spans that wait. */
  close(): Promise<void>;
}

export async function startOperations(
  app: FastifyInstance,
  bots: ReadonlyMap<string, ServedBot>,
): Promise<Operations> {
  const { log } = app;
  const metrics = new Metrics();
  const tracing = await startTracing((text) => log.warn(text));
  return {
    observe: observerOf({
      log,
      metrics,
      tracing,
      envOf: (bot) => bots.get(bot)?.runnable.env ?? {},
    }),
    serveMetrics: () => metrics.serveOn(app),
    close: async () => tracing?.close(),
  };
}
