import { isJsonObject, own, type Json } from '../json/json.ts';

/** Whether a value is as expected. A mapping may have extra keys, but a list may not have extra items. */
export function includes(actual: Json | undefined, expected: Json): boolean {
  if (Array.isArray(expected)) {
    return (
      Array.isArray(actual) &&
      actual.length === expected.length &&
      expected.every((item, at) => includes(actual[at], item))
    );
  }
  if (!isJsonObject(expected)) return (actual ?? null) === expected;
  return (
    isJsonObject(actual) &&
    Object.entries(expected).every(([key, value]) => includes(own(actual, key), value))
  );
}
