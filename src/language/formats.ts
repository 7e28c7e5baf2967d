import { numberIn, type Json } from '../json/json.ts';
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
  list: ['list'],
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
    case 'list':
      return Array.isArray(value)
        ? new Intl.ListFormat(region.locale).format(value.map(show))
        : undefined;
  }
}

/** An amount of no known currency: 250, but 250.50. */
export function formatAmount(value: Json, region: Region): string | undefined {
  const isWhole = Number.isInteger(numberIn(value));
  return formatNumber(value, region, isWhole ? 0 : 2);
}

/** Every digit is kept. */
export function formatNumber(
  value: Json,
  { locale }: Region,
  minimumFractionDigits = 0,
): string | undefined {
  const options = { minimumFractionDigits, maximumFractionDigits: 20 };
  return numberIn(show(value))?.toLocaleString(locale, options);
}

function formatMoney(value: Json, currency: string, region: Region): string | undefined {
  if (/^[a-z]{3}$/i.test(currency)) {
    return numberIn(value)?.toLocaleString(region.locale, { style: 'currency', currency });
  }
  return formatAmount(value, region)?.concat(' ', currency).trim();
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
