import { german } from './de/index.ts';
import { english } from './en/index.ts';
import { spanish } from './es/index.ts';
import { french } from './fr/index.ts';
import type { Language } from './language.ts';
import { definePack, type Pack } from './pack.ts';

export const PACKS: Pack[] = [spanish, german, french];

/** Serves every locale that has no pack. */
export const DEFAULT_LANGUAGE = english;

/** A pack's patterns are compiled when a bot first needs them. */
const languages = new Map<Pack, Language>();

/** The lists for a locale such as "es-MX". English, which they all add to, has none. */
export function packOf(locale: string): Pack | undefined {
  const [code] = locale.split('-');
  return PACKS.find((pack) => pack.code === code);
}

/** The language for a locale such as "en-GB". */
export function languageOf(locale: string): Language {
  const pack = packOf(locale);
  if (!pack) return DEFAULT_LANGUAGE;
  const language = languages.get(pack) ?? definePack(pack);
  languages.set(pack, language);
  return language;
}
