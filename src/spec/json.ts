export type Json = null | boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

/** A JSON Schema, as ajv and the model providers take it. */
export type JsonSchema = JsonObject;

export function isJsonObject(value: Json | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `JSON.parse`, with undefined for text that is not JSON. */
export function parseJson(text: string): Json | undefined {
  const parse: (text: string) => Json = JSON.parse;
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

/** Reads an own property only, so that a key such as `constructor` is a key like any other. */
export function own<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}
