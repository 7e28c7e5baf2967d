import { isJsonObject, type Json, type JsonObject } from '../json/json.ts';

/** The keys of MICA's directives. A list of rows that merely have a `text` or `status` is data. */
const KEYS = new Set(['arg', 'slot_name', 'value', 'bot', 'text', 'status', 'msg', 'message']);

export const DIRECTIVE_STATUSES: readonly Json[] = ['success', 'succeed', 'error', 'failed'];

/** Whether an item of a tool's result tells the runtime to say, set or report something. */
export function isDirective(item: Json): item is JsonObject {
  if (!isJsonObject(item) || !Object.keys(item).every((key) => KEYS.has(key))) return false;
  if (item.status !== undefined) return DIRECTIVE_STATUSES.includes(item.status);
  return ['arg', 'slot_name', 'bot', 'text'].some((key) => key in item);
}

/** The items of a result that is a list of directives and nothing else. */
export function directivesIn(result: Json): JsonObject[] | undefined {
  return Array.isArray(result) && result.length > 0 && result.every(isDirective)
    ? result
    : undefined;
}
