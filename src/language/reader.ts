import { isJsonObject, type Json, type JsonSchema } from '../json/json.ts';
import type { Language } from './language.ts';
import { languageOf } from './packs.ts';
import { findEmails, findUris } from './values/addresses.ts';
import { findBoolean, findChoices } from './values/choices.ts';
import { loadDateContext, type DateContext } from './values/chrono.ts';
import { conventionsOf } from './values/conventions.ts';
import { findDates, findDateTimes, findTimes } from './values/date-times.ts';
import { findNumbers } from './values/numbers.ts';
import { compileNative, findMatches, loadPattern, type PatternTest } from './values/patterns.ts';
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
  find(text: string, schema: JsonSchema, hints?: Pick<DateContext, 'anchor'>): Found[];
  /** False when the locale has no pack, so that its words for no and not are unknown. */
  hasPack: boolean;
}

const MOST_LIST_READINGS = 8;

type ValueType =
  | { kind: 'number' | 'boolean' | 'date' | 'time' | 'date-time' | 'email' | 'uri' }
  | { kind: 'enum'; values: Json[] }
  | { kind: 'pattern'; pattern: string }
  | { kind: 'list'; item: ValueType };

/** Whether a value of this schema can be found within a sentence. Free text can't. */
export function isFindable(schema: JsonSchema): boolean {
  return valueTypeOf(schema) !== undefined;
}

/** A reader for these schemas. A library is imported when the first schema needs it. */
export async function loadReader(
  schemas: JsonSchema[],
  options: ReaderOptions,
): Promise<ValueReader> {
  const language = languageOf(options.locale);
  let dateContext: DateContext | undefined;
  const patterns = new Map<string, PatternTest>();

  for (const schema of schemas) {
    let type = valueTypeOf(schema);
    if (type?.kind === 'list') type = type.item;
    if (type?.kind === 'pattern') patterns.set(type.pattern, await loadPattern(type.pattern));
    if (type?.kind === 'date' || type?.kind === 'time' || type?.kind === 'date-time') {
      dateContext ??= await loadDateContext(options, language);
    }
  }

  const loaded = (): DateContext => {
    if (!dateContext) throw new Error('loadReader was given no schema of a date or time');
    return dateContext;
  };
  const find = (text: string, type: ValueType, anchor?: string): Found[] => {
    switch (type.kind) {
      case 'number':
        return findNumbers(text, conventionsOf(options.locale), language.values);
      case 'boolean':
        return findBoolean(text, language);
      case 'date':
        return findDates(text, { ...loaded(), anchor });
      case 'time':
        return findTimes(text, loaded());
      case 'date-time':
        return findDateTimes(text, { ...loaded(), anchor });
      case 'email':
        return findEmails(text);
      case 'uri':
        return findUris(text);
      case 'enum':
        return findChoices(text, type.values, language.values.choices);
      case 'pattern':
        return findMatches(text, patterns.get(type.pattern) ?? compileNative(type.pattern));
      case 'list':
        return findList(find(text, type.item));
    }
  };
  return {
    language,
    hasPack: language.code === conventionsOf(options.locale).language,
    find(text, schema, { anchor } = {}) {
      const type = valueTypeOf(schema);
      return type ? find(folded(text), type, anchor) : [];
    },
  };
}

function valueTypeOf(schema: JsonSchema): ValueType | undefined {
  const { format, pattern, items } = schema;
  if (Array.isArray(schema.enum)) return { kind: 'enum', values: schema.enum };
  const types = [schema.type ?? 'string'].flat().filter((name) => name !== 'null');
  if (types.length !== 1) return undefined;

  switch (types[0]) {
    case 'number':
    case 'integer':
      return { kind: 'number' };
    case 'boolean':
      return { kind: 'boolean' };
    case 'array': {
      const item = isJsonObject(items) ? valueTypeOf(items) : undefined;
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

/** All the items as one list. A list with too many readings to offer is not found. */
function findList(items: Found[]): Found[] {
  const [first, last] = [items[0], items.at(-1)];
  const count = items.reduce((product, { readings }) => product * readings.length, 1);
  if (!first || !last || count > MOST_LIST_READINGS) return [];

  const readings = Array.from({ length: count }, (_, combination) => {
    let rest = combination;
    const chosen = items.flatMap(({ readings: options }) => {
      const option = options[rest % options.length];
      rest = Math.floor(rest / options.length);
      return option ?? [];
    });
    return {
      value: chosen.map(({ value }) => value),
      title: chosen.map(({ title }) => title).join('; '),
    };
  });
  return [{ start: first.start, end: last.end, readings }];
}
