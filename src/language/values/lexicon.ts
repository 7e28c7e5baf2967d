import { currencyNamesIn, SIGNS } from './currencies.ts';
import type { Bound, NumberWords, Unit } from './number-words.ts';
import { isOneEditFrom } from './spelling.ts';
import { keysIn, phrasesOf, tokensOf, type Phrases, type Token } from './tokens.ts';

type KeysOf<T> = {
  [K in keyof NumberWords]-?: NumberWords[K] extends T ? K : never;
}[keyof NumberWords];
type ListName = KeysOf<string>;
type SizeName =
  | 'cardinals'
  | 'scales'
  | 'multipliers'
  | 'moneyScales'
  | 'articles'
  | 'fractions'
  | 'unsureFractions';
type TokenTest = (token: Token | undefined) => boolean;

/** The number words of a pack and of English, ready to be looked up. */
export interface Lexicon
  extends Record<ListName, Phrases<true>>, Record<SizeName, Phrases<number>> {
  languages: NumberWords[];
  tokensOf: (text: string) => Token[];
  currencies: Phrases<string[]>;
  units: Phrases<Unit>;
  boundsBefore: Phrases<Bound>;
  boundsAfter: Phrases<Bound>;
  boundLabels: Phrases<Bound>;
  isMisspeltCardinal: TokenTest;
  isMisspeltScale: TokenTest;
  isMisspeltUnit: TokenTest;
}

const UNITS: Unit[] = ['second', 'minute', 'hour', 'day', 'week', 'fortnight', 'month', 'year'];
const BOUNDS: Bound[] = ['lower', 'upper'];

/** The first of the languages is the locale's own. Intl supplies what a locale with no pack lacks. */
export function lexiconOf(languages: NumberWords[], language: string): Lexicon {
  const falseFriends = new Set(languages[0]?.falseFriends?.split('|'));
  const table = <T>(
    entriesOf: (words: NumberWords) => [T, string][],
    more: [T, string][] = [],
  ): Phrases<T> =>
    phrasesOf(
      [...languages.map(entriesOf), more].flatMap((entries, index) =>
        entries.flatMap(([value, phrases]) =>
          keysIn(phrases)
            .filter((keys) => index === 0 || !falseFriends.has(keys.join(' ')))
            .map((keys): [string[], T] => [keys, value]),
        ),
      ),
    );
  const list = (name: ListName, signs = ''): Phrases<true> =>
    table((words) => [[true, words[name]]], [[true, signs]]);
  const sizes = (name: SizeName, more = {}): Phrases<number> =>
    table((words) => numbered(words[name]), numbered(more));
  const bounds = (side: 'before' | 'after' | 'labels', lower = '', upper = ''): Phrases<Bound> =>
    table(
      (words) => BOUNDS.map((bound): [Bound, string] => [bound, words.bounds[bound][side]]),
      [
        ['lower', lower],
        ['upper', upper],
      ],
    );
  const coded = (names: Record<string, string>): [string[], string][] =>
    Object.entries(names).map(([codes, phrases]) => [codes.split(' '), phrases]);

  const parts = new Set(languages.flatMap(partsOf));
  /** Tests for a word that is not in the tables, but nearly is. */
  const slipsOf = (
    shortest: number,
    tablesOf: (words: NumberWords) => Record<string, string>[],
  ): TokenTest => {
    const known = languages
      .flatMap(tablesOf)
      .flatMap(Object.values<string>)
      .flatMap(keysIn)
      .flat();
    const long = [...new Set(known)].filter(({ length }) => length >= shortest);
    return (token) =>
      token !== undefined &&
      !parts.has(token.key) &&
      long.some((word) => isOneEditFrom(token.key, word)) &&
      !known.includes(token.key);
  };
  return {
    languages,
    tokensOf: (text: string): Token[] => tokensOf(text, parts),
    cardinals: sizes('cardinals'),
    scales: sizes('scales'),
    multipliers: sizes('multipliers', scaleNamesIn(language)),
    moneyScales: sizes('moneyScales'),
    articles: sizes('articles'),
    fractions: sizes('fractions'),
    unsureFractions: sizes('unsureFractions'),
    counted: list('counted'),
    ageGroups: list('ageGroups'),
    none: list('none'),
    half: list('half'),
    point: list('point'),
    and: list('and'),
    with: list('with'),
    of: list('of'),
    minus: list('minus'),
    percent: list('percent', '%'),
    currencies: table(
      (words) => coded(words.currencies),
      [SIGNS, ...[...new Set([language, 'en'])].map(currencyNamesIn)].flatMap(coded),
    ),
    cents: list('cents', '¢'),
    subunits: list('subunits'),
    coins: list('coins'),
    units: table((words) => UNITS.map((unit): [Unit, string] => [unit, words.units[unit]])),
    beforeMoment: list('beforeMoment'),
    afterMoment: list('afterMoment'),
    periods: list('periods'),
    relations: list('relations'),
    adjustments: list('adjustments', '+'),
    determiners: list('determiners'),
    approximations: list('approximations', '~'),
    vagueBefore: list('vagueBefore', '√'),
    vagueAfter: list('vagueAfter', '‰'),
    boundsBefore: bounds('before', '>|>=|≥', '<|<=|≤'),
    boundsAfter: bounds('after', '+'),
    boundLabels: bounds('labels'),
    between: list('between'),
    to: list('to'),
    or: list('or'),
    operators: list('operators', 'x'),
    particles: list('particles'),
    isMisspeltCardinal: slipsOf(4, ({ cardinals }) => [cardinals]),
    isMisspeltScale: slipsOf(6, ({ scales, multipliers }) => [scales, multipliers]),
    isMisspeltUnit: slipsOf(5, ({ units }) => [units]),
  };
}

function numbered(record: Record<number, string>): [number, string][] {
  return Object.entries(record).map(([size, phrases]) => [Number(size), phrases]);
}

/** The words that may be run together, as in "dreiviertelstunde". */
function partsOf(words: NumberWords): string[] {
  const { cardinals, scales, multipliers, fractions, unsureFractions, units, half, and, point } =
    words;
  const tables = [cardinals, scales, multipliers, fractions, unsureFractions];
  const phrases = tables.flatMap((each) => Object.values(each));
  return [...phrases, units.hour, half, and, point].flatMap(keysIn).flat();
}

/** "Milioni" in Italian, so that "2 milioni" is never 2. */
function scaleNamesIn(language: string): Record<number, string> {
  const format = new Intl.NumberFormat(language, {
    notation: 'compact',
    compactDisplay: 'long',
    numberingSystem: 'latn',
  });
  const names: Record<number, string> = {};
  for (const number of [1e3, 1e5, 1e6, 1e7, 1e9, 1e12].flatMap((size) => [
    size,
    2 * size,
    5 * size,
  ])) {
    const parts = format.formatToParts(number);
    const [count, name] = ['integer', 'compact'].map(
      (type) => parts.find((part) => part.type === type)?.value,
    );
    const size = number / Number(count);
    if (count && name) names[size] = `${names[size] ?? ''}|${name}`;
  }
  return names;
}
