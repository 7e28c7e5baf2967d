/**
 * A language's words for numbers, amounts and durations. Each string lists phrases with "|" between
 * them. Case, accents, hyphens and apostrophes don't matter, and words may be run together.
 */
export interface NumberWords {
  /** From 0 to 99, and the hundreds where they are single words: "doscientos". */
  cardinals: Record<number, string>;
  /** They multiply the count before them, or stand alone: "hundred". */
  scales: Record<number, string>;
  /** They need a count: "k", "millions". */
  multipliers: Record<number, string>;
  /** They multiply only money. "$5m" is five million, where "5m" may be metres. */
  moneyScales: Record<number, string>;
  /** They are a count only before a scale, a currency or a unit: "a", "a couple of". */
  articles: Record<number, string>;
  /** Nouns that make an article a count: "una persona". */
  counted: string;
  /** Kinds of people, who add up to a party: "adults", "children". */
  ageGroups: string;
  /** A whole message that means 0. */
  none: string;
  half: string;
  /** By denominator. */
  fractions: Record<number, string>;
  /** Those that are also something to count: "dos cuartos" may be two rooms. */
  unsureFractions: Record<number, string>;
  /** A word, without accents, that makes an ordinal or a fine fraction of the number before it. */
  ordinal: RegExp;
  point: string;
  and: string;
  /** Joins cents to an amount, with no word for either: "siete con cincuenta". */
  with: string;
  of: string;
  minus: string;
  percent: string;

  /** By the ISO codes that a name may stand for. Intl adds full names, such as "US dollars". */
  currencies: Record<string, string>;
  cents: string;
  /** The hundredths of other currencies, which are read only after an amount in those. */
  subunits: string;
  /** Other small money, which is not read: "dime". */
  coins: string;

  units: Record<Unit, string>;
  /** Words around a count of units that make it a point in time or a rate: "in", "ago". */
  beforeMoment: string;
  afterMoment: string;
  /** Stretches of time and eras that are not read: "decade", "BC". */
  periods: string;
  /** What counts one time from another, and what adds to one: "after", "ago"; "plus". */
  relations: string;
  adjustments: string;
  /** Small words that may stand within such an expression: "the". */
  determiners: string;

  /** They leave a number as it is: "about". */
  approximations: string;
  /** They make a number vague, or change it: "a few", "twice"; "odd", "and change". */
  vagueBefore: string;
  vagueAfter: string;
  bounds: Record<Bound, BoundWords>;
  between: string;
  /** What links the ends of a range. */
  to: string;
  or: string;
  operators: string;
  /** Words that may follow a whole amount: "please". Any other word may be what it counts. */
  particles: string;
  /** Whether a single number word is something else here: "the blue one". */
  isIdiom: (word: string, before: string, after: string) => boolean;
  /** English words that mean something else in this language. The rest of English is read too. */
  falseFriends?: string;
}

export type Unit = 'second' | 'minute' | 'hour' | 'day' | 'week' | 'fortnight' | 'month' | 'year';

export type Bound = 'lower' | 'upper';

interface BoundWords {
  before: string;
  after: string;
  /** Words in the name or description of an arg that holds such a bound: "max". */
  labels: string;
}

/** Numbers each of the space-separated entries: `counting(20, 10, 'twenty thirty')`. */
export function counting(first: number, step: number, entries: string): Record<number, string> {
  const words = entries.trim().split(/\s+/);
  return Object.fromEntries(words.map((word, index) => [first + index * step, word]));
}

/** The tens, and each of them with each unit that `join` spells. */
export function withUnits(
  tens: Record<number, string>,
  units: Record<number, string>,
  join: (ten: string, unit: string) => string,
): Record<number, string> {
  const joined = Object.entries(tens).flatMap(([ten, tenWords]) =>
    Object.entries(units).map(([unit, unitWords]): [number, string] => [
      Number(ten) + Number(unit),
      tenWords
        .split('|')
        .flatMap((word) => unitWords.split('|').map((other) => join(word, other)))
        .join('|'),
    ]),
  );
  return { ...tens, ...Object.fromEntries(joined) };
}
