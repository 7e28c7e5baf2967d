import { english } from './en/index.ts';
import type { Language } from './language.ts';

/** Each pack, by the language part of a locale. */
const PACKS = new Map<string, Language>([['en', english]]);

/** Serves every locale that has no pack. */
export const DEFAULT_LANGUAGE = english;

/** The pack for a locale such as "en-GB". */
export function languageOf(locale: string): Language {
  const [code = ''] = locale.split('-');
  return PACKS.get(code) ?? DEFAULT_LANGUAGE;
}
