import { german } from './de/index.ts';
import { english } from './en/index.ts';
import { spanish } from './es/index.ts';
import { french } from './fr/index.ts';
import type { Language } from './language.ts';

const PACKS: Language[] = [english, spanish, german, french];

/** Serves every locale that has no pack. */
export const DEFAULT_LANGUAGE = english;

/** The pack for a locale such as "en-GB". */
export function languageOf(locale: string): Language {
  const [code] = locale.split('-');
  return PACKS.find((pack) => pack.code === code) ?? DEFAULT_LANGUAGE;
}
