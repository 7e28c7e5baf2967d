import { isJsonObject, numberIn, type Json, type JsonSchema } from '../../json/json.ts';
import { exactly, show } from '../../json/show.ts';
import { format, formatNumber, type Region } from '../../language/formats.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { Environment } from '../evaluate.ts';
import { titleOfMember } from '../languages.ts';

/* Whether a confirmation's own words show a value: as it is, formatted, or by its choice's title. */

const MOMENT_FORMATS: Json[] = ['date', 'time', 'date-time'];
/** It has no zone and no seconds, which a format leaves out. */
const PLAIN_MOMENT = /^(?:\d{4}-\d\d-\d\d(?:T|$))?(?:\d\d:\d\d(?::00)?)?$/;

const VALUE_START = /(?<![\p{L}\p{N}-]|\p{N}[.,’\u00a0\u202f]|(?<!\S)-\p{L}*\p{Sc})/uy;
const VALUE_END = /(?![\p{L}\p{N}]|[.,’\u00a0\u202f]\p{N})/uy;

/** The words in which the text shows the value, if it does. `sources` are the variables it came from. */
export function shownAs(
  { bot, state }: Environment,
  value: Json,
  sources: string[],
  text: string,
): string | undefined {
  // A count may equal an id by chance. An id may have become text, or a number, for its parameter.
  const hasNumber = [value].flat().some((item) => numberIn(item) !== undefined);
  const titles = Object.entries(state.values).flatMap(([variable, held]) => {
    const isIts = show(held.value) === show(value) && (!hasNumber || sources.includes(variable));
    return isIts && held.title !== undefined ? [[held.title].flat()] : [];
  });
  if (shows(text, exactly(value))) return show(value);
  const members = [value].flat().map((item) => titleOfMember(bot, item));
  const listed = Array.isArray(value) ? formsOf(members, bot) : [];
  return [...titles, [show(members)], ...formsOf(value, bot), ...listed]
    .find((pieces) => pieces.length > 0 && pieces.every((piece) => shows(text, piece)))
    ?.join(', ');
}

/** A day, a time or a list as the locale writes it, unless that would drop or blur a part of it. */
export function inLocale(bot: CompiledBot, value: Json, types: JsonSchema[]): string | undefined {
  if (!Array.isArray(value)) {
    // Other text may look like a time, as the ratio "16:10" does.
    const isMoment = types.some((type) => MOMENT_FORMATS.includes(type.format ?? null));
    const pieces = isMoment && PLAIN_MOMENT.test(show(value)) ? momentOf(value, bot) : [];
    return pieces.length > 0 ? pieces.join(', ') : undefined;
  }
  const isPlain = (item: Json): boolean => typeof item !== 'object' && /^[^,\n]+$/.test(show(item));
  if (value.length === 0 || !value.every(isPlain)) return undefined;
  const itemTypes = types.map(({ items }) => items).filter(isJsonObject);
  const isMember = itemTypes.some((type) => type.enum);
  const items = value.map(
    (item) => inLocale(bot, item, itemTypes) ?? (isMember ? titleOfMember(bot, item) : show(item)),
  );
  return format('list', [items], bot);
}

/** Each way to write the value that loses nothing, as the pieces that it takes. */
function formsOf(value: Json, region: Region): string[][] {
  if (Array.isArray(value)) return [[format('list', [value], region) ?? '']];
  // A currency has up to three decimals. Text such as "007" is no number.
  const numbers =
    typeof value === 'number'
      ? [0, 2, 3].map((digits) => [formatNumber(value, region, digits)])
      : [];
  const forms = [momentOf(value, region), [format('duration', [value], region)], ...numbers];
  return forms.map((pieces) => pieces.filter((piece) => piece !== undefined));
}

function momentOf(value: Json, region: Region): string[] {
  return (['date', 'time'] as const).flatMap((part) => format(part, [value], region) ?? []);
}

/** Whether the words stand whole in the text: "50" is not shown by "500", "0.50" or "-$50". */
function shows(text: string, words: string): boolean {
  if (words === '') return false;
  const fitsAt = (pattern: RegExp, index: number): boolean => {
    pattern.lastIndex = index;
    return pattern.test(text);
  };
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) {
    if (fitsAt(VALUE_START, at) && fitsAt(VALUE_END, at + words.length)) return true;
  }
  return false;
}
