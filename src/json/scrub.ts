import { isJsonObject, type Json, type JsonObject } from './json.ts';
import { exactly } from './show.ts';

/** From this length on, a value is found inside other words too. A shorter one may be there by chance. */
const DISTINCTIVE = 8;

/** A longer text is matched as it is, since a regular expression has a limit of size. */
const MAX_PATTERN = 1000;

/** Finds a value as a program or a person may write it again: in another case, in groups, or escaped. */
export function patternsFor(value: Json): (RegExp | string)[] {
  const texts = textsIn(value).filter((text) => text.trim() !== '');
  const forms = texts.flatMap((text) => [
    text,
    JSON.stringify(text).slice(1, -1),
    encodeURIComponent(text.replace(/\p{Surrogate}/gu, '')),
    new URLSearchParams({ '': text }).toString().slice(1),
  ]);
  return [...new Set(forms)]
    .filter(Boolean)
    .sort((one, other) => other.length - one.length)
    .map((form) => (form.length > MAX_PATTERN ? form : new RegExp(sourceOf(form), 'giu')));
}

/** A yes or a no can't be told from any other. */
function textsIn(value: Json): string[] {
  if (value === null || typeof value === 'boolean') return [];
  return typeof value === 'object' ? Object.values(value).flatMap(textsIn) : [exactly(value)];
}

function sourceOf(text: string): string {
  const characters = Array.from(text, (each) => each.replace(/[$()*+.?[\\\]^{|}/]/, '\\$&'));
  if (text.length < DISTINCTIVE)
    return String.raw`(?<![\p{L}\p{N}])${characters.join('')}(?![\p{L}\p{N}])`;
  return characters.join(/^\+?[A-Z]{0,2}\d[\dA-Z]+$/.test(text) ? '[ .-]?' : '');
}

/** A key that is a plain word is the program's own, and says where a value is. */
const NAME = /^[\p{L}_]+$/u;

/** The value with each text in it replaced. A number is replaced as text, if that changes it. */
export function mapTexts(value: Json, replace: (text: string) => string): Json {
  if (typeof value === 'string') return replace(value);
  if (typeof value === 'number') {
    const replaced = replace(String(value));
    return replaced === String(value) ? value : replaced;
  }
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, replace));
  return isJsonObject(value) ? mapTextsIn(value, replace) : value;
}

export function mapTextsIn(object: JsonObject, replace: (text: string) => string): JsonObject {
  const entries = Object.entries(object).map(([key, part]): [string, Json] => [
    NAME.test(key) ? key : replace(key),
    mapTexts(part, replace),
  ]);
  return Object.fromEntries(entries);
}
