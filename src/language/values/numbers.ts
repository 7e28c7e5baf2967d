import { spaced } from '../words.ts';
import { findEmails, findUris } from './addresses.ts';
import { amountsAt, type Amount } from './amounts.ts';
import type { Conventions } from './conventions.ts';
import { findCalendarSpans } from './date-times.ts';
import { titleOf, valuesOfDigits } from './digits.ts';
import type { NumberGrammar, ValueGrammar } from './grammar.ts';
import { lexiconOf, type Lexicon } from './lexicon.ts';
import { mentionsIn, type Measure, type MeasureMention } from './neighbours.ts';
import type { Bound, NumberWords } from './number-words.ts';
import { isDigits, quantityAt, type Source } from './quantities.ts';
import {
  masked,
  oneOf,
  spanOf,
  WORD_END,
  WORD_START,
  type Found,
  type TextRange,
} from './spans.ts';
import type { Token } from './tokens.ts';

/** What kind of number is wanted. */
export interface NumberType {
  /** The arg's name and description. If they say "max", then "under 100" is 100. */
  label?: string;
  isMoney?: boolean;
  /** An ISO code. An amount in another currency is not found. */
  currency?: string;
  /** If one item of a list can't be read, none is found. */
  isList?: boolean;
}

/** A pack's grammar, from its own words and then those of English. */
export function defineNumbers(code: string, ...languages: NumberWords[]): NumberGrammar {
  const lexicons = new Map<string, Lexicon>();
  const lexiconFor = (language: string): Lexicon => {
    const lexicon = lexicons.get(language) ?? lexiconOf(languages, language);
    lexicons.set(language, lexicon);
    return lexicon;
  };
  return {
    code,
    lexiconFor,
    valueOfWords(text) {
      const words = lexiconFor(code);
      const tokens = words.tokensOf(text);
      const quantity = quantityAt({ text, tokens, words, valuesOfDigits: () => [], reading: 0 }, 0);
      const isWhole = quantity?.next === tokens.length && !Number.isNaN(quantity.value);
      return isWhole && (!quantity.needsUnit || words.cardinals(tokens, 0))
        ? quantity.value
        : undefined;
    },
  };
}

export function sourceOf(text: string, conventions: Conventions, grammar: NumberGrammar): Source {
  const words = grammar.lexiconFor(conventions.language);
  return {
    text,
    words,
    tokens: words.tokensOf(text),
    valuesOfDigits: (digits) => valuesOfDigits(digits, false, conventions),
    reading: 0,
  };
}

/** The numbers in a text, except those that are part of an address, a time or a date. */
export function findNumbers(
  text: string,
  conventions: Conventions,
  grammar: ValueGrammar,
  type: NumberType = {},
): Found[] {
  const rest = masked(text, [
    ...findEmails(text),
    ...findUris(text),
    ...findCalendarSpans(text, grammar),
    ...(grammar.numbers.code === conventions.language ? [] : findDaysOfMonths(text, conventions)),
  ]);
  const source = sourceOf(rest, conventions, grammar.numbers);
  const forMoney: Source = {
    ...source,
    valuesOfDigits: (digits) => valuesOfDigits(digits, true, conventions),
  };
  const readAt = (at: number): Measure<Amount> | undefined =>
    amountsAt(type.isMoney ? forMoney : source, forMoney, at) ?? noneAt(source, at, grammar);
  const mentions = mentionsIn(source, readAt, boundIn(type.label, source.words));
  if (type.isList && mentions.some(({ values, link }) => values.length === 0 || link === 'to'))
    return [];

  const fits = moneyTest(source, mentions, type);
  const wantsParty = isPartyInParts(source, type.label);
  return mentions.flatMap((mention, index) => {
    if (wantsParty && source.words.ageGroups(source.tokens, mention.next)) return [];
    const own = mention.values.filter(fits).map(({ value }) => value);
    const values = new Set([...own, ...withScaleOf(mentions[index + 1], own, source)]);
    const readings = [...values].map((value) => ({ value, title: titleOf(value, conventions) }));
    return readings.length > 0 ? { start: mention.start, end: mention.end, readings } : [];
  });
}

/** "3 maggio", in a locale whose months no pack knows. */
function findDaysOfMonths(text: string, { monthNames }: Conventions): TextRange[] {
  const day = String.raw`(?<![\p{Sc}.,])(?:3[01]|[12]\d|0?[1-9])\.? (?:de )?`;
  const year = String.raw`(?:,? (?:de )?(?:19|20)\d\d)?`;
  const date = new RegExp(`${WORD_START}${day}${oneOf(monthNames)}${year}${WORD_END}`, 'giu');
  return monthNames.length > 0 ? [...text.matchAll(date)].map(spanOf) : [];
}

/** The kind of bound that an arg holds, if its name or description says so. */
export function boundIn(label: string | undefined, words: Lexicon): Bound | undefined {
  const tokens = tokensOfLabel(label, words);
  const [only, ...others] = new Set(
    tokens.flatMap((_, at) => words.boundLabels(tokens, at)?.value ?? []),
  );
  return others.length === 0 ? only : undefined;
}

/** "2 adults and a child" gives 2 to an arg for adults, but not to one for guests. */
function isPartyInParts({ words, tokens }: Source, label: string | undefined): boolean {
  const groupsIn = (all: Token[]): number => all.filter((_, at) => words.ageGroups(all, at)).length;
  const named = tokensOfLabel(label, words);
  return named.length > 0 && groupsIn(named) === 0 && groupsIn(tokens) > 1;
}

function tokensOfLabel(label: string | undefined, words: Lexicon): Token[] {
  return words.tokensOf(spaced(label ?? ''));
}

function noneAt(
  { words, tokens, text }: Source,
  at: number,
  { isAlone }: ValueGrammar,
): Measure<Amount> | undefined {
  const [none, token] = [words.none(tokens, at), tokens[at]];
  return none && token && isAlone(text, token)
    ? { next: none.next, values: [{ value: 0 }] }
    : undefined;
}

/** In "two or three hundred", the "two" may be 200. */
function withScaleOf(
  next: MeasureMention<Amount> | undefined,
  values: number[],
  { words, tokens }: Source,
): number[] {
  if (!next?.link) return [];
  const scales = tokens.slice(next.at + 1, next.next).flatMap((token, index) => {
    const at = next.at + 1 + index;
    return isDigits(token)
      ? []
      : ((words.scales(tokens, at) ?? words.multipliers(tokens, at))?.value ?? []);
  });
  const factor = scales.reduce((product, scale) => product * scale, 1);
  return values
    .map((value) => value * factor)
    .filter((value) => value < (next.values[0]?.value ?? 0));
}

/** Whether an amount is money in the right currency. "50 in euros" names its currency apart. */
function moneyTest(
  { words, tokens }: Source,
  mentions: MeasureMention<Amount>[],
  { isMoney, currency }: NumberType,
): (amount: Amount) => boolean {
  if (!isMoney) return () => true;
  const gaps = [{ next: 0 }, ...mentions].map(({ next }, index) =>
    tokens.slice(next, mentions[index]?.at),
  );
  const elsewhere = gaps
    .flatMap((gap) => gap.map((_, at) => words.currencies(gap, at)?.value))
    .filter((codes) => codes !== undefined);
  const isOwn = (codes: string[]): boolean => currency === undefined || codes.includes(currency);
  const isNoneForeign = elsewhere.every(isOwn);
  return ({ currencies, hasUnit }) => !hasUnit && (currencies ? isOwn(currencies) : isNoneForeign);
}
