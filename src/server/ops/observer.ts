import type { FastifyBaseLogger } from 'fastify';
import type { TurnObserver } from '../../runtime/durable/worker.ts';
import type { Environment } from '../../runtime/environment.ts';
import type { Lease } from '../../store/store.ts';
import type { Tracing } from './exporter.ts';
import type { Metrics } from './metrics.ts';
import { Redactor } from './redactor.ts';
import { parentOf } from './traceparent.ts';
import { turnLog } from './turn-log.ts';

export interface Instruments {
  log: FastifyBaseLogger;
  metrics: Metrics;
  tracing: Tracing | undefined;
  /** The variables that a bot runs with, whose secrets are to be hidden. */
  envOf: (bot: string) => Environment;
}

/** The runtime's `observe`: logs, metrics and traces all come from the turn's own events. */
export function observerOf(instruments: Instruments): (lease: Lease) => TurnObserver {
  const { log, metrics, tracing, envOf } = instruments;
  return (lease) => {
    const redactor = new Redactor(lease, envOf(lease.conversation.bot));
    const spans = tracing?.observe(lease, redactor);
    const traceId = spans?.traceId ?? parentOf(lease.message.traceparent)?.traceId;
    const observers = [turnLog(lease, { log, redactor, traceId }), metrics.observe(lease)];
    if (spans) observers.push(spans);
    return {
      event(event) {
        redactor.hear(event);
        for (const observer of observers) observer.event(event);
      },
      close() {
        for (const observer of observers) observer.close();
      },
    };
  };
}
