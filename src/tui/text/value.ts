import { stringify } from 'yaml';
import type { Json, JsonObject } from '../../spec/json.ts';
import { printable, printableJson, printableLine } from './printable.ts';

/** A value for reading: text as it is, and anything else as YAML. */
export function valueText(value: Json): string {
  if (typeof value === 'string') return printable(value).trimEnd();
  const cleaned = (_key: unknown, each: unknown): unknown =>
    typeof each === 'string' ? printable(each).trimEnd() : each;
  return printable(stringify(value, cleaned, { lineWidth: 0 })).trimEnd();
}

/** A call's arguments on one line. */
export function argumentsText(args: JsonObject): string {
  return Object.entries(args)
    .map(([name, value]) => `${printableLine(name)}: ${printableJson(value)}`)
    .join(', ');
}
