import type { Json } from '../json/json.ts';

/** What a JavaScript tool returned, as JSON. Throws on a value that contains itself. */
export function toJson(value: unknown, within = new Set<object>()): Json {
  switch (typeof value) {
    case 'string':
    case 'boolean':
      return value;
    case 'number':
      return Number.isFinite(value) ? value : null;
    case 'bigint':
      return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    case 'object': {
      if (value === null) return null;
      if (within.has(value)) throw new TypeError('the result contains itself, so it is not JSON');
      within.add(value);
      const json = objectToJson(value, (part) => toJson(part, within));
      within.delete(value);
      return json;
    }
    default:
      return null;
  }
}

function objectToJson(value: object, convert: (part: unknown) => Json): Json {
  if (value instanceof Uint8Array) return bytesToText(value);
  if (value instanceof Error || value instanceof RegExp) return String(value);
  if ('toJSON' in value && typeof value.toJSON === 'function') {
    const own: unknown = Reflect.apply(value.toJSON, value, []);
    if (own !== value) return convert(own);
  }
  if (!(value instanceof Map) && isIterable(value)) return Array.from(value, convert);
  const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(
    entries
      .filter(([, part]) => typeof part !== 'function')
      .map(([key, part]) => [String(key), convert(part)]),
  );
}

function isIterable(value: object): value is Iterable<unknown> {
  return Symbol.iterator in value;
}

function bytesToText(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return Buffer.from(bytes).toString('base64');
  }
}
