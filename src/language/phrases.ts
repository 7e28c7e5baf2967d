import type { Language } from './language.ts';
import { DEFAULT_LANGUAGE, languageOf } from './packs.ts';

export type PhraseName = keyof Language['phrases'];

/** What `confirm: true` compiles to. The runtime says the bot's own `confirm` phrase in its place. */
export function stockConfirmation(tool: string): string {
  return DEFAULT_LANGUAGE.phrases.confirm.replace('${tool}', () => tool);
}

interface Speaker {
  locale: string;
  /** Set if the bot lists `languages`. */
  language?: object;
}

/** The language of the runtime's own words. A `locale` alone does not say what the bot is written in. */
export function spokenBy({ locale, language }: Speaker): Language {
  return language ? languageOf(locale) : DEFAULT_LANGUAGE;
}

/** The author's wording of a phrase, or else the stock one in the bot's language. */
export function phraseOf(
  bot: Speaker & { phrases: Partial<Record<PhraseName, string>> },
  name: PhraseName,
): string {
  return bot.phrases[name] ?? spokenBy(bot).phrases[name];
}
