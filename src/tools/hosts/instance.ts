import type { JsonObject } from '../../json/json.ts';

const MAX_DEPTH = 200;

/** Calls a method on a new instance that holds a conversation's state, and gives the state after. */
export async function withInstance(
  owner: unknown,
  state: JsonObject,
  call: (instance: object) => Promise<unknown>,
): Promise<{ value: unknown; state: object }> {
  const instance: unknown = typeof owner === 'function' && Reflect.construct(owner, []);
  if (typeof instance !== 'object' || !instance) throw new Error('its class is not exported');
  const fresh = fieldsOf(instance);
  const defaults = new Map(fresh.filter(([, value]) => isJson(value)));
  const resources = new Set(fresh.filter(([, value]) => isResource(value)).map(([key]) => key));
  // A default may be a module's own object, which every conversation would share.
  Object.assign(instance, structuredClone(Object.fromEntries(defaults)), state);

  const value = await call(instance);

  const kept = fieldsOf(instance).filter(([key, field]) => {
    if (resources.has(key)) return false;
    if (isJson(field)) return field !== undefined || defaults.get(key) !== undefined;
    throw new TypeError(
      `the field "${key}" is not JSON, so it can't be kept. ` +
        'Use plain objects, arrays, text and numbers, or a #private field for what need not last',
    );
  });
  return { value: value ?? null, state: Object.fromEntries(kept) };
}

function fieldsOf(instance: object): [string, unknown][] {
  return Object.entries(instance);
}

/** A client or a function, which the constructor creates again. A collection is state. */
function isResource(value: unknown): boolean {
  return !isJson(value) && ![Map, Set, Array, Date].some((kind) => value instanceof kind);
}

function isJson(value: unknown, depth = 0): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (value === null || ['string', 'boolean', 'undefined'].includes(typeof value)) return true;
  if (typeof value !== 'object' || depth > MAX_DEPTH) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  const isPlain = Array.isArray(value) || prototype === Object.prototype || prototype === null;
  return isPlain && Object.values(value).every((part) => isJson(part, depth + 1));
}
