import { append } from '../../collections.ts';
import type { Json } from '../../json/json.ts';
import type { Language } from '../language.ts';
import type { Conventions } from './conventions.ts';
import type { ChoiceGrammar } from './grammar.ts';
import { findLoosely, type Choice, type Match, type Word } from './loose-choices.ts';
import { findNumbers } from './numbers.ts';
import { folded, plain, spanOf, wholeOf, type Found } from './spans.ts';

/** A decimal, a word, or one character of a script that has no spaces. "C++" keeps its signs. */
const WORD =
  /\d+\.\d+(?![\p{L}\d])|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}\p{N}])+[+#]*/gu;

/** A longer message is no answer to a choice, and is bound to share a word with one. */
const LONGEST_FOR_LOOSE = 300;

/** A yes or no must be the whole message, since "yes, but…" is neither. */
export function findBoolean(text: string, { isClearYes, isClearNo, phrases }: Language): Found[] {
  const word = text.trim().toLowerCase();
  const value = word === 'true' || isClearYes(text);
  if (!value && word !== 'false' && !isClearNo(text)) return [];
  return [{ ...wholeOf(text), readings: [{ value, title: value ? phrases.yes : phrases.no }] }];
}

/** The members of an enum that the text names, whatever their case, accents and number. */
export function findChoices(
  text: string,
  values: Json[],
  language: Language,
  conventions: Conventions,
): Found[] {
  const grammar = language.values.choices;
  const choices = values.map((value): Choice => {
    const title = typeof value === 'string' ? value : JSON.stringify(value);
    return { reading: { value, title }, words: wordsIn(folded(title), grammar) };
  });
  const titles = choices.map(({ reading }) => folded(reading.title).trim());
  const exact = choices[titles.indexOf(text.trim())];
  if (exact) return [{ ...wholeOf(text), readings: [exact.reading] }];

  const hasDigits = titles.some((title) => /\d/.test(title));
  const numbers = hasDigits ? findNumbers(text, conventions, language.values) : [];
  if (titles.every((title) => title === 'null' || String(Number(title)) === title)) {
    return numbers.flatMap(({ readings, ...span }) => {
      const named = readings.flatMap(
        ({ value }) => choices[titles.indexOf(JSON.stringify(value))] ?? [],
      );
      const isTaken = named.length > 0 && !grammar.isRefused(text, span);
      return isTaken ? { ...span, readings: named.map(({ reading }) => reading) } : [];
    });
  }

  const words = withNumbers(wordsIn(text, grammar), numbers, text);
  const whole = findWhole(text, words, choices, grammar);
  const matches =
    text.length > LONGEST_FOR_LOOSE ? whole : findLoosely(text, words, choices, whole, language);
  return matches
    .filter((match) => !grammar.isRefused(text, match))
    .map(({ choices: named, ...span }) => ({
      ...span,
      readings: named.map(({ reading }) => reading),
    }));
}

/** Titles whose words all stand in the text, in order. The longest wins. */
function findWhole(
  text: string,
  words: Word[],
  choices: Choice[],
  grammar: ChoiceGrammar,
): Match[] {
  const byFirstKey = new Map<string | undefined, Choice[]>();
  for (const choice of choices) append(byFirstKey, choice.words[0]?.keys[0], choice);
  const matches: Match[] = [];
  let next = 0;
  for (const [index, { keys, start }] of words.entries()) {
    if (index < next) continue;
    const fitting = keys
      .flatMap((key) => byFirstKey.get(key) ?? [])
      .filter((choice) =>
        choice.words.every(({ keys: [key = ''] }, at) => words[index + at]?.keys.includes(key)),
      );
    const length = Math.max(0, ...fitting.map((choice) => choice.words.length));
    if (length === 0) continue;
    next = index + length;
    const span = { start, end: words[next - 1]?.end ?? start };
    const written = text.slice(span.start, span.end);
    const longest = fitting.filter((choice) => choice.words.length === length);
    const same = longest.filter(
      ({ reading }) => reading.title.toLowerCase() === written.toLowerCase(),
    );
    const isIncidental = grammar.isFunctionWord(written) && words.length > 1;
    const isContraction = text[start - 1] === "'" && written.length === 1;
    if (!isIncidental && !isContraction)
      matches.push({ ...span, choices: same.length > 0 ? same : longest });
  }
  return matches;
}

function wordsIn(text: string, { singular }: ChoiceGrammar): Word[] {
  return [...text.matchAll(WORD)].map((match) => {
    const spelling = plain(match[0]);
    return { ...spanOf(match), spelling, keys: [singular(spelling)] };
  });
}

/** Lets "two" match the 2 in a title, and makes one word of "twenty two", so that it doesn't. */
function withNumbers(words: Word[], numbers: Found[], text: string): Word[] {
  const spelt = new Map(
    numbers
      .filter(({ start, end }) => !/\d/.test(text.slice(start, end)))
      .map((number) => [number.start, number]),
  );
  let next = 0;
  return words.flatMap((word) => {
    if (word.start < next) return [];
    const number = spelt.get(word.start);
    if (!number) return word;
    next = number.end;
    const digits = number.readings.map(({ value }) => JSON.stringify(value));
    return { ...word, end: next, keys: word.end === next ? [...word.keys, ...digits] : digits };
  });
}
