import { isJsonObject, parseJson, type Json, type JsonSchema } from '../json/json.ts';

/** What Troupe uses of https://standardschema.dev, which zod, valibot and others implement. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly validate: (
      value: unknown,
    ) => ValidationResult<Output> | Promise<ValidationResult<Output>>;
    readonly jsonSchema?: { readonly input: (options: { target: 'draft-07' }) => unknown };
  };
}

type ValidationResult<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

export interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

/** `{}` where the library offers no JSON Schema, or has none for this. It validates all the same. */
export function jsonSchemaOf(schema: StandardSchema): JsonSchema {
  try {
    const given = schema['~standard'].jsonSchema?.input({ target: 'draft-07' }) ?? {};
    const json = parseJson(JSON.stringify(given, portable));
    return isJsonObject(json) ? json : {};
  } catch {
    return {};
  }
}

/** A parameter's schema stands alone, and only its library is sure to understand its patterns. */
function portable(key: string, value: Json): Json | undefined {
  return (key === '$ref' || key === 'pattern') && typeof value === 'string' ? undefined : value;
}
