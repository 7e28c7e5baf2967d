import type { Json } from '../../json/json.ts';
import { isClearNo, isClearYes } from '../yes-no.ts';
import { after, before, folded, spanOf, type Found, type Span } from './spans.ts';

const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}\p{N}])+[+#]*/gu;
const REFUSED_BEFORE =
  /(?:\b(?:not|no|never|neither|nor|without|except|dont|cannot|instead of|rather than|other than|anything but|nicht|keine?n?|pas)\b|n't|不要|不是)(?:(?!\b(?:but|just|instead|rather|i)\b)[^,.;:!?—，。-])*$/i;
const REFUSED_AFTER = /^ (?:is not|isn't|is wrong|won't|doesn't)/i;

/** "Not savings", "anything but savings", "savings isn't right". */
export function isRefused(text: string, span: Span): boolean {
  return REFUSED_BEFORE.test(before(text, span)) || REFUSED_AFTER.test(after(text, span));
}

/** A yes or no is the whole message, since "yes, but…" is neither. */
export function findBoolean(text: string): Found[] {
  const word = text.trim().toLowerCase();
  const value = word === 'true' || isClearYes(text);
  if (!value && word !== 'false' && !isClearNo(text)) return [];
  return [{ ...wholeOf(text), readings: [{ value, title: value ? 'Yes' : 'No' }] }];
}

export function wholeOf(text: string): Span {
  return { start: text.length - text.trimStart().length, end: text.trimEnd().length };
}

export function findChoices(text: string, values: Json[]): Found[] {
  const choices = values.map((value) => {
    const title = typeof value === 'string' ? value : JSON.stringify(value);
    return { reading: { value, title }, keys: keysIn(folded(title)).map(({ key }) => key) };
  });
  const exact = choices.find(({ reading }) => folded(reading.title).trim() === text.trim());
  if (exact) return [{ ...wholeOf(text), readings: [exact.reading] }];

  const byFirstKey = new Map<string | undefined, typeof choices>();
  for (const choice of choices) {
    byFirstKey.set(choice.keys[0], [...(byFirstKey.get(choice.keys[0]) ?? []), choice]);
  }
  const words = keysIn(text);
  const found: Found[] = [];
  let next = 0;
  for (const [index, { key, start }] of words.entries()) {
    if (index < next) continue;
    const fitting = (byFirstKey.get(key) ?? []).filter(({ keys }) =>
      keys.every((part, offset) => words[index + offset]?.key === part),
    );
    const length = Math.max(0, ...fitting.map(({ keys }) => keys.length));
    if (length === 0) continue;
    next = index + length;
    const span = { start, end: words[next - 1]?.end ?? start };
    const written = text.slice(span.start, span.end);
    const longest = fitting
      .filter(({ keys }) => keys.length === length)
      .map(({ reading }) => reading);
    const same = longest.filter(({ title }) => title.toLowerCase() === written.toLowerCase());
    const isStrayWord = /^(?:a|i|s|m|t|d|in|or|on|us|me|it)$/.test(written) && words.length > 1;
    if (isRefused(text, span) || isStrayWord || (text[start - 1] === "'" && written.length === 1))
      continue;
    found.push({ ...span, readings: same.length > 0 ? same : longest });
  }
  return found;
}

function keysIn(text: string): (Span & { key: string })[] {
  return [...text.matchAll(WORD)].map((match) => ({ ...spanOf(match), key: singular(match[0]) }));
}

/** Only plurals are undone: "checking" is not "check". */
function singular(word: string): string {
  const plain = word
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '');
  if (plain.length <= 3) return plain;
  return plain
    .replace(/(?<!s)s$/, '')
    .replace(/ie$/, 'y')
    .replace(/(?<=ss|x|ch|sh)e$/, '');
}
