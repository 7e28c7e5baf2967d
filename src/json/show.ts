import type { Json } from './json.ts';

/** A value as it reads in a reply or a prompt. */
export function show(value: Json): string {
  if (value === null) return '';
  if (Array.isArray(value)) return value.map(show).join(', ');
  if (typeof value === 'object') return JSON.stringify(value);
  // Fifteen digits drop binary noise, so that 0.1 + 0.2 reads 0.3.
  if (typeof value === 'number' && !Number.isInteger(value)) {
    return String(Number(value.toPrecision(15)));
  }
  return String(value);
}

/** Text as it is, and any other value as JSON, so that nothing is rounded or flattened. */
export function exactly(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
