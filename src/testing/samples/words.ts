import { isJsonObject, type Json } from '../../json/json.ts';

/** What a user types to give a value. */
export function wordsFor(value: Json, schema?: Json): string {
  const { items, format } = isJsonObject(schema) ? schema : { items: null, format: null };
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (Array.isArray(value)) return value.map((item) => wordsFor(item, items)).join(' and ');
  if (typeof value !== 'string') return JSON.stringify(value);
  if (format === 'time') return clockWords(value);
  if (format === 'date-time') return `${value.slice(0, 10)} at ${clockWords(value.slice(11))}`;
  return value;
}

/** "10:30" alone could be morning or evening. */
function clockWords(time: string): string {
  return /^1[0-2]/.test(time)
    ? `${time.slice(0, 5)} ${time.startsWith('12') ? 'pm' : 'am'}`
    : time.slice(0, 5);
}
