import type { Language } from './language.ts';
import { DEFAULT_LANGUAGE, languageOf } from './packs.ts';

export type PhraseName = keyof Language['phrases'];

/** What `confirm: true` compiles to. The runtime says the bot's own `confirm` phrase in its place. */
export function stockConfirmation(tool: string): string {
  return DEFAULT_LANGUAGE.phrases.confirm.replace('${tool}', () => tool);
}

/** The author's wording of a phrase, or else the stock one in the bot's language. */
export function phraseOf(
  { phrases, locale }: { phrases: Partial<Record<PhraseName, string>>; locale: string },
  name: PhraseName,
): string {
  return phrases[name] ?? languageOf(locale).phrases[name];
}
