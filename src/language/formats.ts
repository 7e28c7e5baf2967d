import { durationIn } from '../json/duration.ts';
import { numberIn, type Json, type JsonSchema } from '../json/json.ts';
import { show } from '../json/show.ts';

/** Where the reader is. Without a time zone, the machine's applies. */
export interface Region {
  locale: string;
  timeZone?: string;
}

/** The functions that write a value as a locale does, each with its parameters. */
export const FORMATS = {
  money: ['amount', 'currency'],
  number: ['number'],
  date: ['date'],
  time: ['time'],
  duration: ['duration'],
  list: ['list'],
  // It changes no character. It tells a reply that the value is more than plain text.
  markdown: ['text'],
};

export type FormatName = keyof typeof FORMATS;

const MOMENT =
  /^(?:(?<day>\d{4}-\d\d-\d\d)(?:[T ]|$))?(?:(?<clock>\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?<zone>Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

export function isFormatName(name: unknown): name is FormatName {
  return typeof name === 'string' && Object.hasOwn(FORMATS, name);
}

/** Undefined for a value that the format does not take, such as a word for `number`. */
export function format(
  name: FormatName,
  [value = null, currency = null]: Json[],
  region: Region,
): string | undefined {
  switch (name) {
    case 'money':
      return formatMoney(value, show(currency), region);
    case 'number':
      return formatNumber(value, region);
    case 'date':
    case 'time':
      return formatMoment(name, value, region);
    case 'duration':
      return formatDuration(value, region);
    case 'list':
      return Array.isArray(value) ? formatList(value, region) : undefined;
    case 'markdown':
      return show(value);
  }
}

/** Money and durations are formatted wherever a user reads them, with no call of a format. */
export function formatByType(value: Json, type: JsonSchema, region: Region): string | undefined {
  if (type.format === 'money') return formatAmount(value, region);
  return type.inWords ? formatDuration(value, region) : undefined;
}

/** Every digit is kept. */
export function formatNumber(
  value: Json,
  region: Region,
  minimumFractionDigits = 0,
): string | undefined {
  return formatNumeral(value, region, { minimumFractionDigits, maximumFractionDigits: 20 });
}

/** An amount of no known currency: 250, but 250.50. */
function formatAmount(value: Json, region: Region): string | undefined {
  const isWhole = Number.isInteger(numberIn(value));
  return formatNumber(value, region, isWhole ? 0 : 2);
}

function formatMoney(value: Json, currency: string, region: Region): string | undefined {
  if (/^[a-z]{3}$/i.test(currency)) {
    return formatNumeral(value, region, { style: 'currency', currency });
  }
  return formatAmount(value, region)?.concat(' ', currency).trim();
}

/** `Intl` is given text, which may have more digits than a number holds. Zero gets no minus. */
function formatNumeral(
  value: Json,
  { locale }: Region,
  options: Intl.NumberFormatOptions,
): string | undefined {
  const text = show(value);
  if (!isNumeral(text)) return undefined;
  return new Intl.NumberFormat(locale, { ...options, signDisplay: 'negative' }).format(text);
}

function isNumeral(text: string): text is `${number}` {
  return numberIn(text) !== undefined;
}

/** Text such as "007" is left as it is. */
function formatList(items: Json[], region: Region): string {
  const shown = items.map(
    (item) => (typeof item === 'number' ? formatNumber(item, region) : undefined) ?? show(item),
  );
  return new Intl.ListFormat(region.locale).format(shown);
}

/** In the units that it has, so PT90M is 90 minutes. */
function formatDuration(value: Json, { locale }: Region): string | undefined {
  const parts = durationIn(value);
  if (!parts) return undefined;
  const shown = (parts.length > 0 ? parts : [{ unit: 'minute', count: 0 }]).map(({ unit, count }) =>
    count.toLocaleString(locale, { style: 'unit', unit, unitDisplay: 'long' }),
  );
  return new Intl.ListFormat(locale).format(shown);
}

/** Only an instant moves into the time zone. A day or a time without a zone is shown as written. */
function formatMoment(part: 'date' | 'time', value: Json, region: Region): string | undefined {
  const { day, clock, zone } = MOMENT.exec(show(value))?.groups ?? {};
  if ((part === 'date' ? day : clock) === undefined) return undefined;
  const written = `${day ?? '1970-01-01'}T${clock ?? '00:00'}`;
  // `Date` would take 30 February for a day in March.
  if (day && new Date(`${day}T00:00Z`).getUTCDate() !== Number(day.slice(-2))) return undefined;

  const offset = day && zone && (zone.length === 3 ? `${zone}:00` : zone);
  const moment = new Date(written + (offset ?? 'Z'));
  if (Number.isNaN(moment.getTime())) return undefined;
  return moment.toLocaleString(region.locale, {
    ...(part === 'date' ? { dateStyle: 'long' } : { timeStyle: 'short' }),
    timeZone: offset ? region.timeZone : 'UTC',
  });
}
