import type { CountryCode } from 'libphonenumber-js';
import { isPartOfToken } from './digits.ts';
import { spanOf, type Found } from './spans.ts';

export type PhoneFinder = (text: string) => Found[];

/** All the digits that stand together. The library's own search would take a valid part of them. */
const DIGIT_RUN = /\(?\+? ?\(?\d(?:[ ./()–-]{0,3}\d)*/g;
const EXTENSION = /^[ ,]*(?:x|ext\.?|extension|#) ?\d/i;
const LONGEST = 40;

/** Finds phone numbers, in E.164. One with no country code is of the locale's region. */
export async function loadPhoneFinder(locale: string): Promise<PhoneFinder> {
  // Only the full metadata knows which numbers a country has, and not just their lengths.
  const { isSupportedCountry, parsePhoneNumberFromString } = await import('libphonenumber-js/max');
  const { region = '' } = new Intl.Locale(locale).maximize();
  const defaultCountry: CountryCode | undefined = isSupportedCountry(region) ? region : undefined;

  return (text) =>
    [...text.matchAll(DIGIT_RUN)].flatMap((match) => {
      const { end } = spanOf(match);
      const span = { start: end - match[0].trimStart().length, end };
      // E.164 has no place for an extension.
      const isWhole = !isPartOfToken(text, span) && !EXTENSION.test(text.slice(end, end + 16));
      if (!isWhole || match[0].length > LONGEST) return [];
      const phone = parsePhoneNumberFromString(match[0].replace(/^ ?\((?=\+)/, ''), {
        defaultCountry,
      });
      if (!phone || !(phone.isValid() || isFictional(phone.number))) return [];
      return { ...span, readings: [{ value: phone.number, title: phone.formatInternational() }] };
    });
}

/** The made-up numbers of North America and Britain, with which authors try their bots. */
function isFictional(number: string): boolean {
  return /^\+(?:1555\d{7}|447700900\d{3})$/.test(number);
}
