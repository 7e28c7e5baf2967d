import type { Issue, StandardSchema } from '../signatures/standard-schema.ts';

interface Definition<Call> {
  input?: StandardSchema;
  run(args: unknown, call: Call): unknown;
}

/** Calls `run` with what the tool's own schema makes of the arguments. Rejects if it refuses them. */
export async function runValidated<Call>(
  definition: Definition<Call>,
  args: unknown,
  call: Call,
): Promise<unknown> {
  if (!definition.input) return definition.run(args, call);
  const verdict = await definition.input['~standard'].validate(args);
  if (verdict.issues) throw new Error(`Wrong arguments: ${verdict.issues.map(told).join('; ')}`);
  return definition.run(verdict.value, call);
}

export function isDefinition(value: unknown): value is Definition<unknown> {
  return typeof value === 'object' && !!value && 'run' in value && typeof value.run === 'function';
}

function told({ message, path = [] }: Issue): string {
  const place = path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.');
  return place ? `${place}: ${message}` : message;
}
