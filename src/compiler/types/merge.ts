import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type Json, type JsonSchema } from '../../json/json.ts';
import { validationError } from '../../json/validate.ts';
import { contradictionIn } from './contradictions.ts';

const WORDING = ['title', 'description', 'examples'];

/** The schema of the values that fit both, or else why the two can't be one. */
export function mergeTypes(first: JsonSchema, second: JsonSchema): JsonSchema | string {
  const merged = { ...first };
  for (const [keyword, value] of Object.entries(second)) {
    const known = first[keyword];
    const both = known === undefined ? value : mergeKeyword(keyword, known, value);
    if (both === undefined)
      return `its "${keyword}" is ${JSON.stringify(value)} here, and ${JSON.stringify(known)} there`;
    merged[keyword] = both;
  }
  if (Array.isArray(merged.enum)) {
    const { enum: choices, ...others } = merged;
    merged.enum = choices.filter((choice) => validationError(choice, others) === undefined);
    if (merged.enum.length === 0) return 'none of the choices fits both';
  }
  return contradictionIn(merged)?.message ?? merged;
}

function mergeKeyword(keyword: string, a: Json, b: Json): Json | undefined {
  if (WORDING.includes(keyword) || isDeepStrictEqual(a, b)) return a;
  if (keyword === 'type') return commonType([a].flat(), [b].flat());
  if (typeof a === 'number' && typeof b === 'number') {
    if (/^(min|exclusiveMin)/.test(keyword)) return Math.max(a, b);
    if (/^(max|exclusiveMax)/.test(keyword)) return Math.min(a, b);
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    if (keyword === 'required') return [...new Set([...a, ...b])];
    const common = a.filter((one) => b.some((other) => isDeepStrictEqual(one, other)));
    if (keyword === 'enum' && common.length > 0) return common;
  }
  if (!isJsonObject(a) || !isJsonObject(b)) return undefined;
  if (keyword === 'properties') return mergeProperties(a, b);
  const merged = keyword === 'items' ? mergeTypes(a, b) : undefined;
  return typeof merged === 'string' ? undefined : merged;
}

function mergeProperties(a: JsonSchema, b: JsonSchema): Json | undefined {
  const merged = new Map(Object.entries(a));
  for (const [name, schema] of Object.entries(b)) {
    const both = mergeKeyword('items', merged.get(name) ?? schema, schema);
    if (both === undefined) return undefined;
    merged.set(name, both);
  }
  return Object.fromEntries(merged);
}

function commonType(a: Json[], b: Json[]): Json | undefined {
  const holds = (types: Json[], type: Json): boolean =>
    types.includes(type) || (type === 'integer' && types.includes('number'));
  const common = [...new Set([...a, ...b])].filter((type) => holds(a, type) && holds(b, type));
  return common.length > 1 ? common : common[0];
}
