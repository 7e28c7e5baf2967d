import type { Format } from 'ajv';
import { fullFormats } from 'ajv-formats/dist/formats.js';

const CLOCK = String.raw`(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?`;
const ZONE = String.raw`(?:Z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?`;
const TIME = new RegExp(`^${CLOCK}${ZONE}$`, 'i');

/** What a schema's `format` can name. */
export const STRING_FORMATS: Record<string, Format> = {
  ...fullFormats,
  // People give neither seconds nor a zone, which RFC 3339 demands.
  time: TIME,
  'date-time': (text) =>
    isDate(text.slice(0, 10)) && /[T ]/i.test(text.charAt(10)) && TIME.test(text.slice(11)),
  // E.164.
  phone: /^\+[1-9]\d{6,14}$/,
  // Any number is an amount. The format tells the reader to mind currencies.
  money: true,
  // The library's own takes exponential time on some text.
  url: (text) => /^https?:\/\/\S+$/i.test(text) && URL.canParse(text),
};

function isDate(text: string): boolean {
  const date = new Date(`${text}T00:00Z`);
  return !Number.isNaN(date.getTime()) && date.toISOString().slice(0, 10) === text;
}
