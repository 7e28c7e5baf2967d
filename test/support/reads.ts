import { describe, expect, test } from 'vitest';
import type { JsonSchema } from '../../src/json/json.ts';
import { loadReader } from '../../src/language/reader.ts';

/** Each value found, with "|" between its readings, and "~" before one that is loose. */
export async function read(text: string, schema: JsonSchema, locale = 'en'): Promise<string> {
  const reader = await loadReader([schema], { locale, now: 0 });
  const found = reader.find(text, schema);
  for (const { value, title } of found.flatMap(({ readings }) => readings)) {
    const again = reader.find(title, schema).flatMap(({ readings }) => readings);
    expect(
      again.map((reading) => reading.value),
      `"${title}" must read back`,
    ).toEqual([value]);
  }
  return found
    .map(
      ({ readings, isLoose }) =>
        (isLoose ? '~' : '') + readings.map(({ value }) => String(value)).join('|'),
    )
    .join(' ');
}

/** A test for each text, which must give what `read` shows. */
export function reads(
  name: string,
  schema: JsonSchema,
  locale: string,
  cases: Record<string, string>,
): void {
  describe(`${name} in ${locale}`, () => {
    test.each(Object.entries(cases))('%j is %j', async (text, expected) => {
      expect(await read(text, schema, locale)).toBe(expected);
    });
  });
}

/** Texts that give no value, so that the bot asks. */
export function none(...texts: string[]): Record<string, string> {
  return Object.fromEntries(texts.map((text) => [text, '']));
}
