import { readFileSync } from 'node:fs';
import { isJsonObject, parseJson, type JsonSchema } from '../../json/json.ts';

const schemas = new Map<string, JsonSchema>();

/** One of the files in schemas/, by its first name. */
export function schemaIn(file: string): JsonSchema {
  const known = schemas.get(file);
  if (known) return known;
  const url = new URL(`../../../schemas/${file}.schema.json`, import.meta.url);
  const schema = parseJson(readFileSync(url, 'utf8'));
  if (!isJsonObject(schema)) throw new Error(`${url.pathname} is not a schema`);
  schemas.set(file, schema);
  return schema;
}
