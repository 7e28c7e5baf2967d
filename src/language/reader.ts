import { isJsonObject, type Json, type JsonSchema } from '../json/json.ts';
import type { Language } from './language.ts';
import { languageOf } from './packs.ts';
import { findEmails, findUris } from './values/addresses.ts';
import { wallTimeAt } from './values/calendar.ts';
import { findBoolean, findChoices } from './values/choices.ts';
import { loadChrono } from './values/chrono.ts';
import { conventionsOf } from './values/conventions.ts';
import type { Almanac } from './values/days.ts';
import { findList } from './values/lists.ts';
import { findDates, findDateTimes, findTimes } from './values/moments.ts';
import { findNumbers } from './values/numbers.ts';
import { findMatches, loadMatcher, nativeMatcher, type Matcher } from './values/patterns.ts';
import { folded, type Found } from './values/spans.ts';

/** Where and when the user is writing. */
export interface ReaderOptions {
  locale: string;
  timeZone?: string;
  now: number;
}

/** Finds typed values in what a user writes. */
export interface ValueReader {
  /** The language that the user writes in. */
  language: Language;
  /** In the order written. Bounds are not checked: "-5" is found even for a positive amount. */
  find(text: string, schema: JsonSchema): Found[];
}

type Sought =
  | { kind: 'number' | 'boolean' | 'date' | 'time' | 'date-time' | 'email' | 'uri' }
  | { kind: 'enum'; values: Json[] }
  | { kind: 'pattern'; pattern: string }
  | { kind: 'list'; item: Sought };

/** Whether a value of this schema can be told from the words around it, as free text can't. */
export function isFindable(schema: JsonSchema): boolean {
  return soughtBy(schema) !== undefined;
}

/** A reader for these schemas. A library is imported when the first schema needs it. */
export async function loadReader(
  schemas: JsonSchema[],
  setting: ReaderOptions,
): Promise<ValueReader> {
  let almanac: Almanac | undefined;
  const matchers = new Map<string, Matcher>();

  for (const schema of schemas) {
    let sought = soughtBy(schema);
    if (sought?.kind === 'list') sought = sought.item;
    if (sought?.kind === 'pattern') matchers.set(sought.pattern, await loadMatcher(sought.pattern));
    if (sought?.kind === 'date' || sought?.kind === 'time' || sought?.kind === 'date-time') {
      almanac ??= await loadAlmanac(setting);
    }
  }

  const loaded = (): Almanac => {
    if (!almanac) throw new Error('loadReader was given no schema of a date or time');
    return almanac;
  };
  const find = (text: string, sought: Sought): Found[] => {
    switch (sought.kind) {
      case 'number':
        return findNumbers(text, conventionsOf(setting.locale));
      case 'boolean':
        return findBoolean(text);
      case 'date':
        return findDates(text, loaded(), setting);
      case 'time':
        return findTimes(text, loaded(), setting);
      case 'date-time':
        return findDateTimes(text, loaded(), setting);
      case 'email':
        return findEmails(text);
      case 'uri':
        return findUris(text);
      case 'enum':
        return findChoices(text, sought.values);
      case 'pattern':
        return findMatches(text, matchers.get(sought.pattern) ?? nativeMatcher(sought.pattern));
      case 'list':
        return findList(find(text, sought.item));
    }
  };
  return {
    language: languageOf(setting.locale),
    find(text, schema) {
      const sought = soughtBy(schema);
      return sought ? find(folded(text), sought) : [];
    },
  };
}

async function loadAlmanac({ locale, now, timeZone }: ReaderOptions): Promise<Almanac> {
  const conventions = conventionsOf(locale);
  const chrono = await loadChrono(conventions.language);
  return { chrono, conventions, wall: wallTimeAt(now, timeZone) };
}

function soughtBy(schema: JsonSchema): Sought | undefined {
  const { format, pattern, items } = schema;
  if (Array.isArray(schema.enum)) return { kind: 'enum', values: schema.enum };
  const types = [schema.type ?? 'string'].flat().filter((type) => type !== 'null');
  if (types.length !== 1) return undefined;

  switch (types[0]) {
    case 'number':
    case 'integer':
      return { kind: 'number' };
    case 'boolean':
      return { kind: 'boolean' };
    case 'array': {
      const item = isJsonObject(items) ? soughtBy(items) : undefined;
      return item && item.kind !== 'list' ? { kind: 'list', item } : undefined;
    }
    case 'string':
      if (format === 'date' || format === 'time' || format === 'date-time') return { kind: format };
      if (format === 'email' || format === 'uri') return { kind: format };
      return typeof pattern === 'string' ? { kind: 'pattern', pattern } : undefined;
    default:
      return undefined;
  }
}
