import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  type SpanExporter,
} from '@opentelemetry/sdk-trace-base';
import type { TurnObserver } from '../../runtime/durable/worker.ts';
import type { Lease } from '../../store/store.ts';
import type { TurnRedactor } from './redactor.ts';
import { turnSpans } from './spans.ts';

export interface Tracing {
  observe(lease: Lease, redactor: TurnRedactor): TurnObserver & { traceId: string };
  /** Flushes the spans. Never rejects. */
  close(): Promise<void>;
}

export interface TracingSettings {
  protocol: 'http/protobuf' | 'http/json';
  /** Spans may hold messages, and tools' arguments and results. */
  hasContent: boolean;
}

export function exportSpans(
  { protocol, hasContent }: TracingSettings,
  warn: (text: string) => void,
): Tracing {
  const exporter = protocol === 'http/json' ? new JsonExporter() : new ProtobufExporter();
  const provider = new BasicTracerProvider({
    // Only this detector: the others report the host, and the command line, which may hold a password.
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'troupe' }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(withWarnings(exporter, warn))],
  });
  const tracer = provider.getTracer('troupe');
  return {
    observe: (lease, redactor) => turnSpans(lease, { tracer, redactor, hasContent }),
    // The exporter has warned of a failure already.
    close: () => provider.shutdown().catch(() => undefined),
  };
}

/** By default the SDK drops spans without a warning. */
function withWarnings(exporter: SpanExporter, warn: (text: string) => void): SpanExporter {
  return {
    export(spans, done) {
      exporter.export(spans, (result) => {
        if (result.error) {
          warn(
            `${spans.length} spans were not sent (${result.error.message}). Check the collector, and OTEL_EXPORTER_OTLP_ENDPOINT.`,
          );
        }
        done(result);
      });
    },
    shutdown: () => exporter.shutdown(),
  };
}
