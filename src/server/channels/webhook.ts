import { createHmac } from 'node:crypto';
import { isJsonObject, own, parseJson, type Json, type JsonObject } from '../../json/json.ts';
import { hasHash, hashOf } from '../guards/tokens.ts';
import { Refusal } from '../refusals.ts';

export function parsePayload(text: string): JsonObject {
  const payload = parseJson(text);
  if (isJsonObject(payload)) return payload;
  throw new Refusal(400, 'invalid_request', 'The body must be a JSON object.');
}

/** Services add new kinds of event, so a value of an unexpected shape counts as missing. */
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

export function hmac(secret: string, signed: Buffer): string {
  return createHmac('sha256', secret).update(signed).digest('hex');
}

/** In constant time. Hashing first keeps the length secret too. */
export function isSameSecret(given: unknown, expected: string): boolean {
  return typeof given === 'string' && hasHash(given, hashOf(expected));
}
