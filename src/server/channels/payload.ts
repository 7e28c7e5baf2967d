import { isJsonObject, own, parseJson, type Json, type JsonObject } from '../../json/json.ts';
import { Refusal } from '../refusals.ts';

export function payloadOf(text: string): JsonObject {
  const payload = parseJson(text);
  if (isJsonObject(payload)) return payload;
  throw new Refusal(400, 'invalid_request', 'The body must be a JSON object.');
}

/** Services add kinds of event at will, so whatever has another shape is simply not there. */
export function valueAt(json: Json | undefined, path: string): Json | undefined {
  return path.split('.').reduce((at, key) => (isJsonObject(at) ? own(at, key) : undefined), json);
}

export function textAt(json: Json | undefined, path: string): string | undefined {
  const value = valueAt(json, path);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function listAt(json: Json | undefined, path: string): Json[] {
  const value = valueAt(json, path);
  return Array.isArray(value) ? value : [];
}
