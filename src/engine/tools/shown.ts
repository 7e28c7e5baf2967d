import type { Json } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { format, formatNumber, type Region } from '../../language/formats.ts';
import { isSame } from '../args.ts';
import type { Environment } from '../evaluate.ts';
import { titleOfMember } from '../languages.ts';

/* Whether a confirmation's own words show a value: as it is, formatted, or by its choice's title. */

/** The words in which the text shows the value, if it does. */
export function shownAs(
  { bot, state }: Environment,
  value: Json,
  text: string,
): string | undefined {
  const titles = Object.values(state.values).flatMap((held) =>
    held.title !== undefined && isSame(held.value, value) ? [[held.title].flat()] : [],
  );
  if (shows(text, exactly(value))) return show(value);
  return [...titles, [titleOfMember(bot, value)], ...formsOf(value, bot)]
    .find((pieces) => pieces.length > 0 && pieces.every((piece) => shows(text, piece)))
    ?.join(', ');
}

export function exactly(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Each way to write the value that loses nothing, as the pieces that it takes. */
function formsOf(value: Json, region: Region): string[][] {
  if (Array.isArray(value)) return [[format('list', [value], region) ?? '']];
  const moment = [format('date', [value], region), format('time', [value], region)];
  // A currency has up to three decimals. Text such as "007" is no number.
  const numbers =
    typeof value === 'number'
      ? [0, 2, 3].map((digits) => [formatNumber(value, region, digits)])
      : [];
  return [moment, ...numbers].map((pieces) => pieces.filter((piece) => piece !== undefined));
}

/** Whether the words stand whole in the text: "50" is not shown by "500", "0.50" or "-$50". */
function shows(text: string, words: string): boolean {
  const escaped = words.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const mark = String.raw`[.,’\u00a0\u202f]`;
  const whole = String.raw`(?<![\p{L}\p{N}-]|\p{N}${mark}|(?<!\S)-\p{L}*\p{Sc})${escaped}(?![\p{L}\p{N}]|${mark}\p{N})`;
  return words !== '' && text.includes(words) && new RegExp(whole, 'u').test(text);
}
