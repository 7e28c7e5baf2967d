import { codeOfError } from '../../diagnostics/thrown.ts';
import type { Environment } from '../../program/settings.ts';
import { UsageError } from '../../runtime/errors.ts';
import type { Tracing, TracingSettings } from './exporter.ts';

const INSTALL =
  'npm install @opentelemetry/sdk-trace-base@2 @opentelemetry/resources@2 @opentelemetry/exporter-trace-otlp-proto@0.223 @opentelemetry/exporter-trace-otlp-http@0.223';

/** Undefined, with nothing loaded, unless the standard variables name a collector. */
export async function startTracing(warn: (text: string) => void): Promise<Tracing | undefined> {
  // The SDK reads its other settings from `process.env` too.
  const settings = settingsIn(process.env);
  if (!settings) return undefined;
  const { exportSpans } = await import('./exporter.ts').catch((cause: unknown) => {
    if (codeOfError(cause) !== 'ERR_MODULE_NOT_FOUND') {
      throw cause;
    }
    throw new UsageError(
      `Traces need more packages. Run \`${INSTALL}\` in the project that has Troupe (with -g if Troupe is global), or set OTEL_SDK_DISABLED=true.`,
    );
  });
  return exportSpans(settings, warn);
}

function settingsIn(env: Environment): TracingSettings | undefined {
  const read = (name: string): string => env[name]?.trim().toLowerCase() ?? '';
  const nameOf = (setting: string): string =>
    read(`OTEL_EXPORTER_OTLP_TRACES_${setting}`)
      ? `OTEL_EXPORTER_OTLP_TRACES_${setting}`
      : `OTEL_EXPORTER_OTLP_${setting}`;

  const endpoint = read(nameOf('ENDPOINT'));
  const isOff = read('OTEL_SDK_DISABLED') === 'true' || read('OTEL_TRACES_EXPORTER') === 'none';
  if (isOff || !endpoint) return undefined;
  // Given an invalid URL, the SDK would send to its default address.
  if (!/^https?:\/\//.test(endpoint) || !URL.canParse(endpoint)) {
    throw new UsageError(
      `${nameOf('ENDPOINT')} is not an HTTP URL. Write it as in http://collector:4318.`,
    );
  }
  const protocol = read(nameOf('PROTOCOL')) || 'http/protobuf';
  if (protocol !== 'http/protobuf' && protocol !== 'http/json') {
    throw new UsageError(
      `${nameOf('PROTOCOL')} must be http/protobuf or http/json. Use the collector's HTTP port, usually 4318.`,
    );
  }
  const capture = read('OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT');
  return { protocol, hasContent: ['true', 'span_only', 'span_and_event'].includes(capture) };
}
