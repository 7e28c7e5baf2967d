import { append } from '../../collections.ts';
import type { Json } from '../../json/json.ts';
import type { Language } from '../language.ts';
import type { ChoiceGrammar } from './grammar.ts';
import { folded, spanOf, wholeOf, type Found, type TextRange } from './spans.ts';

/** A word, or one character of a script that has no spaces. "C++" and "C#" keep their signs. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}\p{N}])+[+#]*/gu;

/** A yes or no must be the whole message, since "yes, but…" is neither. */
export function findBoolean(text: string, { isClearYes, isClearNo, phrases }: Language): Found[] {
  const word = text.trim().toLowerCase();
  const value = word === 'true' || isClearYes(text);
  if (!value && word !== 'false' && !isClearNo(text)) return [];
  return [{ ...wholeOf(text), readings: [{ value, title: value ? phrases.yes : phrases.no }] }];
}

/** The members of an enum that the text names, whatever their case, accents and number. */
export function findChoices(text: string, values: Json[], grammar: ChoiceGrammar): Found[] {
  const choices = values.map((value) => {
    const title = typeof value === 'string' ? value : JSON.stringify(value);
    return {
      reading: { value, title },
      keys: keysIn(folded(title), grammar).map(({ key }) => key),
    };
  });
  const exact = choices.find(({ reading }) => folded(reading.title).trim() === text.trim());
  if (exact) return [{ ...wholeOf(text), readings: [exact.reading] }];

  const byFirstKey = new Map<string | undefined, typeof choices>();
  for (const choice of choices) append(byFirstKey, choice.keys[0], choice);
  const words = keysIn(text, grammar);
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
    const isIncidental = grammar.isFunctionWord(written) && words.length > 1;
    const isContraction = text[start - 1] === "'" && written.length === 1;
    if (isIncidental || isContraction || grammar.isRefused(text, span)) continue;
    found.push({ ...span, readings: same.length > 0 ? same : longest });
  }
  return found;
}

/** Each word, in the form in which it is compared. */
function keysIn(text: string, { singular }: ChoiceGrammar): (TextRange & { key: string })[] {
  return [...text.matchAll(WORD)].map((match) => {
    const plain = match[0]
      .toLowerCase()
      .normalize('NFD')
      .replace(/[\u0300-\u036f]/g, '');
    return { ...spanOf(match), key: singular(plain) };
  });
}
