import type { Issue, StandardSchema } from '../signatures/standard-schema.ts';

interface RunnableDefinition<Context> {
  input?: StandardSchema;
  run(args: unknown, context: Context): unknown;
}

/** Validates the arguments with the tool's own schema, and calls `run` with the result. */
export async function runValidated<Context>(
  definition: RunnableDefinition<Context>,
  args: unknown,
  context: Context,
): Promise<unknown> {
  if (!definition.input) return definition.run(args, context);
  const verdict = await definition.input['~standard'].validate(args);
  if (verdict.issues)
    throw new Error(`Wrong arguments: ${verdict.issues.map(describeIssue).join('; ')}`);
  return definition.run(verdict.value, context);
}

export function isDefinition(value: unknown): value is RunnableDefinition<unknown> {
  return typeof value === 'object' && !!value && 'run' in value && typeof value.run === 'function';
}

function describeIssue({ message, path = [] }: Issue): string {
  const place = path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.');
  return place ? `${place}: ${message}` : message;
}
