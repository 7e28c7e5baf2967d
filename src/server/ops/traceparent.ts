import type { SpanContext } from '@opentelemetry/api';
import type { FastifyRequest } from 'fastify';

const TRACEPARENT =
  /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})(?=-|$)/;

/** The part of a request's header that is worth storing with its message. */
export function traceparentOf({ headers }: FastifyRequest): string | undefined {
  return TRACEPARENT.exec(String(headers.traceparent))?.[0];
}

/** The span that a W3C `traceparent` names. A malformed one is ignored, as the standard asks. */
export function parentOf(traceparent = ''): SpanContext | undefined {
  const [, traceId, spanId, flags] = TRACEPARENT.exec(traceparent) ?? [];
  if (!traceId || !spanId || !flags) return undefined;
  return { traceId, spanId, traceFlags: parseInt(flags, 16), isRemote: true };
}
