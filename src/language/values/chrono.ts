import type { Chrono, ParsedResult } from 'chrono-node';
import { own } from '../../json/json.ts';
import type { ValueGrammar } from './grammar.ts';
import type { Language } from '../language.ts';
import { wallTimeAt } from './calendar.ts';
import { conventionsOf, type Conventions } from './conventions.ts';
import type { TextRange } from './spans.ts';

const LANGUAGES: Record<string, () => Promise<{ casual: Chrono }>> = {
  ar: () => import('chrono-node/ar'),
  de: () => import('chrono-node/de'),
  es: () => import('chrono-node/es'),
  fi: () => import('chrono-node/fi'),
  fr: () => import('chrono-node/fr'),
  id: () => import('chrono-node/id'),
  it: () => import('chrono-node/it'),
  ja: () => import('chrono-node/ja'),
  nl: () => import('chrono-node/nl'),
  pt: () => import('chrono-node/pt'),
  ru: () => import('chrono-node/ru'),
  sv: () => import('chrono-node/sv'),
  uk: () => import('chrono-node/uk'),
  vi: () => import('chrono-node/vi'),
  zh: () => import('chrono-node/zh'),
};

const loaded = new Map<string, Chrono>();

/** The parser for a language, or for English when there is none. */
export async function loadChrono(language: string): Promise<Chrono> {
  const known = loaded.get(language);
  if (known) return known;
  const { casual } = await (own(LANGUAGES, language)?.() ?? import('chrono-node/en'));
  const chrono = casual.clone();
  // Each end of "Friday to Sunday" must stay a value with its own span.
  chrono.refiners = chrono.refiners.filter((refiner) => !/Range/.test(refiner.constructor.name));
  loaded.set(language, chrono);
  return chrono;
}

/** All that is needed to read the dates and times in one message. */
export interface DateContext {
  chrono: Chrono;
  conventions: Conventions;
  grammar: ValueGrammar;
  /** False when the locale has no pack, and the grammar is that of the default language. */
  hasPack: boolean;
  timeZone: string | undefined;
  now: number;
  /** `now` as a wall time. */
  wall: number;
  /** An ISO date that "the 14th" and "3 days later" count from, such as a stay's first day. */
  anchor?: string;
}

export async function loadDateContext(
  { locale, now, timeZone }: { locale: string; now: number; timeZone?: string },
  language: Language,
): Promise<DateContext> {
  const conventions = conventionsOf(locale);
  return {
    chrono: await loadChrono(conventions.language),
    conventions,
    grammar: language.values,
    hasPack: conventions.language === 'en',
    timeZone,
    now,
    wall: wallTimeAt(now, timeZone),
  };
}

export interface Mention extends TextRange {
  result: ParsedResult;
}

/** Chrono's time grows faster than the length of the text, so it gets a piece at a time. */
const PIECE = /[^]{1,2000}$|[^]{1000,2000}[.!?\n¦] |[^]{1000,2000}\s|[^]{1,2000}/g;

/** What chrono finds. It sees `wall` as the local time, so the process's own zone plays no part. */
export function mentionsIn(text: string, { chrono, wall, grammar }: DateContext): Mention[] {
  const reference = new Date(new Date(wall).toISOString().slice(0, -1));
  // What this captures is left out: chrono is slow on runs of spaces.
  const characters = new RegExp(String.raw`(?<=\s)(\s+|${grammar.dates.ignored.source})|[^]`, 'gi');
  return [...text.matchAll(PIECE)].flatMap(({ 0: piece, index: offset }) => {
    const kept = [...piece.matchAll(characters)].filter((match) => !match[1]);
    const indexInText = (index: number): number => offset + (kept[index]?.index ?? piece.length);
    return chrono.parse(kept.map(([character]) => character).join(''), reference).map((result) => ({
      start: indexInText(result.index + result.text.search(/[^\s,(]|$/)),
      end: indexInText(result.index + result.text.replace(/[\s,)]+$/, '').length - 1) + 1,
      result,
    }));
  });
}
