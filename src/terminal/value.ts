import { stringify } from 'yaml';
import { isJsonObject, type Json, type JsonObject } from '../json/json.ts';
import { printable, printableJson, printableLine } from './printable.ts';

/** A value for reading: text as it is, a mapping by its fields, and anything else as YAML. */
export function valueText(value: Json): string {
  if (typeof value === 'string') return printable(value).trimEnd();
  if (isJsonObject(value) && Object.keys(value).length > 0) return fieldsText(value);
  const cleaned = (_key: unknown, each: unknown): unknown =>
    typeof each === 'string' ? printable(each).trimEnd() : each;
  return printable(stringify(value, cleaned, { lineWidth: 0 })).trimEnd();
}

/** Short fields come first, so that folding a command's output doesn't hide its exit code. */
function fieldsText(fields: JsonObject): string {
  const short: string[] = [];
  const long: string[] = [];
  for (const [key, value] of Object.entries(fields)) {
    const [name, text] = [printableLine(key), valueText(value)];
    const isNested = typeof value === 'object' && value !== null && !['[]', '{}'].includes(text);
    if (isNested || text.includes('\n')) long.push(`${name}:\n${text.replace(/^/gm, '  ')}`);
    else if (text !== '') short.push(`${name}: ${text}`);
  }
  return [...short, ...long].join('\n');
}

/** A call's arguments on one line. */
export function argumentsText(args: JsonObject): string {
  return Object.entries(args)
    .map(([name, value]) => `${printableLine(name)}: ${printableJson(value)}`)
    .join(', ');
}
