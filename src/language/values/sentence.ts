// A text as tokens with their meanings for the calendar, and patterns over those meanings.
import type { CalendarGrammar, DateGrammar, NumberedWords, Words } from './date-grammar.ts';
import { before, LETTER, type TextRange } from './spans.ts';
import { isMisspelling } from './spelling.ts';
import { matchesOf, type Match, type Term, type TokenRange } from './term-patterns.ts';
import type { Token } from './tokens.ts';

/** A hyphen or an apostrophe within a word is no token. Digits with their marks are one. */
const TOKEN = new RegExp(
  String.raw`\d{1,4}-\d\d?-\d{1,4}(?!\d|[:.]\d)|\d\d?h\d\d(?!\d)|\d+(?:[/.:]\d+|,(?!\d{4})\d+)*|` +
    String.raw`${LETTER}+|(?!(?<=${LETTER})[-'"]${LETTER})[\S\n]`,
  'giu',
);
const SHAPES: Record<string, RegExp> = {
  word: new RegExp(`^${LETTER}`, 'u'),
  stop: /^[,.;!?)\n¦。]/,
  number: /^\d{1,3}$/,
  year: /^(?:1[89]|2[0-2])\d\d$/,
  longNumber: /^(?!(?:1[89]|2[0-2])\d\d$)\d{4,}$/,
  decimal: /^\d\d?[.,]\d\d?$/,
  compactTime: /^\d\d?[0-5]\d$/,
  digitTime: /^\d\d?[:.h][0-5]\d(?::[0-5]\d)?$/,
  digitDate: /^(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?(?:\2(?:\d{4}|\d\d))?)$/,
  money: /^(?:[\p{Sc}%]|usd|eur|gbp|euros?|dollars?|dolares|pounds|bucks)$/u,
};
const JOINED_BEFORE = new RegExp(String.raw`(?:${LETTER}|[\d\p{Sc}_#/])$`, 'u');
const JOINED_AFTER = new RegExp(String.raw`^(?:${LETTER}|[\d\p{Sc}_%]|/\d|@\p{L})`, 'u');

/** No phrase of a pack, number in words, or pattern that looks back has more tokens. */
const REACH = 8;

function tokensOf(text: string): Token[] {
  return [...text.matchAll(TOKEN)].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
    key: match[0].toLowerCase().normalize('NFD').replace(/\p{M}/gu, '').replace('–', '-'),
  }));
}

/** The meanings of each phrase. The start of a phrase has an entry too, which may be empty. */
type Meanings = Map<string, Pick<Term, 'kind' | 'value'>[]>;

interface Lexicon {
  meanings: Meanings;
  /** The words that are read though they are misspelt. */
  tolerant: string[];
}

/** By kind, the shortest such word. One slip from a shorter one is often another: "manzana". */
const SHORTEST_TOLERANT: Record<string, number> = {
  month: 5,
  weekday: 7,
  namedDay: 7,
  quarter: 7,
  dayPart: 7,
};

const lexicons = new WeakMap<DateGrammar, Lexicon>();

function lexiconOf(grammar: CalendarGrammar): Lexicon {
  const known = lexicons.get(grammar.dates);
  if (known) return known;
  const meanings: Meanings = new Map();
  const tolerant: string[] = [];
  const kinds = Object.entries<Words | NumberedWords>({
    ...grammar.dates.words,
    ...grammar.times.words,
  });
  for (const [kind, words] of kinds) {
    for (const [index, phrases] of Object.entries(typeof words === 'string' ? [words] : words)) {
      const value = Number(index) + (Array.isArray(words) ? 1 : 0);
      for (const phrase of phrases.split(',')) {
        let key = '';
        for (const token of tokensOf(phrase.trim())) {
          key += ` ${token.key}`;
          if (!meanings.has(key)) meanings.set(key, []);
        }
        meanings.get(key)?.push({ kind, value });
        if (/^ \S+$/.test(key) && key.length > (SHORTEST_TOLERANT[kind] ?? Infinity))
          tolerant.push(key.trim());
      }
    }
  }
  lexicons.set(grammar.dates, { meanings, tolerant });
  return { meanings, tolerant };
}

/** Left unread, the "Febuary" of "the 3rd of Febuary" would leave a day of the wrong month. */
function respelt(key: string, { meanings, tolerant }: Lexicon): string {
  if (meanings.has(` ${key}`)) return key;
  return tolerant.find((word) => isMisspelling(key, word)) ?? key;
}

export class Sentence {
  readonly text: string;
  readonly grammar: CalendarGrammar;
  readonly #tokens: Token[];
  /** By the token at which they start. */
  readonly #terms: Term[][];
  readonly #numbers = new Map<string, number | undefined>();

  constructor(text: string, grammar: CalendarGrammar) {
    this.text = text;
    this.grammar = grammar;
    const lexicon = lexiconOf(grammar);
    this.#tokens = tokensOf(text).map((token) => ({ ...token, key: respelt(token.key, lexicon) }));
    this.#terms = this.#tokens.map((_, index) => this.#termsAt(index, lexicon.meanings));
    for (const index of this.#tokens.keys()) this.#addYearInWords(index);
    this.#terms.push([{ kind: 'stop', value: 0, from: this.length, to: this.length }]);
    for (const term of this.#terms.flat()) if (term.kind === 'idiom') this.claim(term, 'word');
  }

  get length(): number {
    return this.#tokens.length;
  }

  /** Whether a token means anything for the calendar. Most don't, and need no pattern tried. */
  hasMeaning(index: number): boolean {
    return (this.#terms[index] ?? []).some(({ kind }) => /^(?!word$|stop$)\w\w/.test(kind));
  }

  /** Gives some tokens one meaning in place of all that they had. */
  claim({ from, to }: TokenRange, kind: string): void {
    for (let index = from; index < to; index++) this.#terms[index] = [];
    this.#terms[from] = [{ kind, value: 0, from, to }];
  }

  /** Every way in which a pattern fits from a token on, the longest first. */
  matches(pattern: string, from: number): Match[] {
    return matchesOf(pattern, this.#terms, from);
  }

  /** The longest match that starts where the range ends. */
  after({ to }: TokenRange, pattern: string): Match | undefined {
    return this.matches(pattern, to)[0];
  }

  /** The longest match that ends where the range starts. */
  before({ from }: TokenRange, pattern: string): Match | undefined {
    for (let index = Math.max(0, from - REACH); index < from; index++) {
      const match = this.matches(pattern, index).find(({ to }) => to === from);
      if (match) return match;
    }
    return undefined;
  }

  is({ from, to }: TokenRange, pattern: string): boolean {
    return this.matches(pattern, from).some((match) => match.to === to);
  }

  /** Whether a pattern covers all that lies between two ranges. */
  joins(one: TokenRange, pattern: string, other: TokenRange): boolean {
    return this.is({ from: one.to, to: other.from }, pattern);
  }

  /** Whether a number here stands by itself, and does not count what follows as in "3 people". */
  endsPhrase(range: TokenRange): boolean {
    const kinds =
      'stop|-|(|functionWord|courtesy|and|or|to|from|for|on|in|of|the|at|around|direction|' +
      'namedDay|weekday|shift|dayPart|time';
    return this.after(range, kinds) !== undefined && !this.after(range, 'nights');
  }

  /** Whether the range is not part of a longer word, a code or an amount. */
  isWhole(range: TokenRange): boolean {
    const { start, end } = this.spanOf(range);
    return (
      !JOINED_BEFORE.test(this.text.slice(Math.max(0, start - 1), start)) &&
      !JOINED_AFTER.test(this.text.slice(end, end + 2))
    );
  }

  isAlone(range: TokenRange): boolean {
    const isAll =
      range.from === 0 && this.after(range, 'stop? courtesy? stop?')?.to === this.length;
    return isAll || this.grammar.isAlone(this.text, this.spanOf(range));
  }

  /** "Not Monday", "I can't come at 5", "Friday doesn't work". */
  isRuledOut(range: TokenRange): boolean {
    const refusal =
      this.before(range, 'not on|for|at|around? the?') ??
      this.before(range, 'cannot word? word? word? word?') ??
      this.before(range, 'negator word? word? word?');
    // "Not until Monday" asks for Monday.
    const isLimit = this.before(range, 'since|to|direction the?') && !this.before(range, 'at');
    if (refusal && !isLimit && !this.#hasDay({ from: refusal.from, to: range.from })) return true;
    if (this.after(range, 'isOut') ?? this.after(range, 'not stop')) return true;
    if (this.after(range, ', not shift|that thing')) return true;
    // In "Montag nicht Dienstag", the negation is the next value's.
    const negated = this.after(range, 'word? word? word? negator');
    const isOwn =
      negated && !this.after(negated, 'word? word? weekday|namedDay|number|ordinal|time|digitTime');
    return isOwn === true && !this.after(range, 'word? word? and|conjunction');
  }

  /** "Any time after 5", "Monday or later", and a message that is only "after Monday". */
  isBound(range: TokenRange): boolean {
    const bound = this.before(range, 'loosely? direction the|at?');
    if (bound && (bound.slots.loosely ?? this.isAlone({ from: bound.from, to: range.to })))
      return true;
    return this.after(range, ',? orBeyond') !== undefined;
  }

  /** Whether a verb in the past tense comes before it in its clause. */
  mayBePast({ from }: TokenRange): boolean {
    for (let index = from - 1; index >= Math.max(0, from - 10); index--) {
      if (this.matches('pastTense', index).length > 0) return true;
      if (this.matches('stop', index).length > 0) break;
    }
    return false;
  }

  #hasDay({ from, to }: TokenRange): boolean {
    return this.#terms
      .slice(from, to)
      .flat()
      .some(({ kind }) => kind === 'weekday' || kind === 'namedDay');
  }

  spanOf({ from, to }: TokenRange): TextRange {
    return { start: this.#tokens[from]?.start ?? 0, end: this.#tokens[to - 1]?.end ?? 0 };
  }

  written(range: TokenRange): string {
    const { start, end } = this.spanOf(range);
    return this.text.slice(start, end);
  }

  /** A token has the kinds of its shape and of the phrases that it starts. A mark is its own kind. */
  #termsAt(from: number, lexicon: Meanings): Term[] {
    const tokens = this.#tokens.slice(from, from + REACH);
    const key = tokens[0]?.key ?? '';
    const kinds = Object.keys(SHAPES).filter((kind) => SHAPES[kind]?.test(key));
    const terms = (/^[\p{L}\d]/u.test(key) ? kinds : [key, ...kinds]).map((kind) => ({
      kind,
      value: Number(key.replace(',', '.')),
      from,
      to: from + 1,
    }));

    let phrase = '';
    for (const [index, token] of tokens.entries()) {
      const meanings = lexicon.get((phrase += ` ${token.key}`));
      if (!meanings) break;
      for (const { kind, value } of meanings)
        terms.push({ kind, value, from, to: from + index + 1 });
    }
    if (kinds.includes('word')) terms.push(...this.#numbersInWords(from));

    const suffixes = lexicon.get(` ${tokens[1]?.key ?? ''}`) ?? [];
    const isJoined = kinds.includes('number') && tokens[0]?.end === tokens[1]?.start;
    if (isJoined && suffixes.some(({ kind }) => kind === 'ordinalSuffix')) {
      terms.push({ kind: 'ordinal', value: Number(key), from, to: from + 2 });
    }
    // "8:45a" is a time, but "50p" is money and "seat 12a" a place.
    const short = terms.find(({ kind }) => kind === 'shortMeridiem');
    if (short && /(?::\d\d|\bat \d\d?)$/.test(before(this.text, this.spanOf(short))))
      terms.push({ ...short, kind: 'meridiem' });
    return terms;
  }

  /** "Nineteen eighty five". */
  #addYearInWords(from: number): void {
    if (!/^\p{L}/u.test(this.#tokens[from]?.key ?? '')) return;
    const [match] = this.matches('century:number rest:number', from);
    const [century = 0, rest = 0] = [match?.slots.century?.value, match?.slots.rest?.value];
    if (match && (century === 19 || century === 20) && rest >= 10 && rest < 100)
      this.#terms[from]?.push({ kind: 'year', value: century * 100 + rest, from, to: match.to });
  }

  #numbersInWords(from: number): Term[] {
    const terms: Term[] = [];
    // One word that adds nothing may lie within a number: "vingt et un".
    for (let to = from + 1, last = from + 1; to <= last; to++) {
      if (to > from + REACH || !/^\p{L}/u.test(this.#tokens[to - 1]?.key ?? '')) break;
      const words = this.written({ from, to });
      if (!this.#numbers.has(words))
        this.#numbers.set(words, this.grammar.numbers.valueOfWords(words));
      const value = this.#numbers.get(words);

      if (value === undefined) continue;
      last = to + 2;
      // The same values as in digits.
      const kind = ['number', 'year'].find((shape) => SHAPES[shape]?.test(String(value)));
      if (kind) terms.push({ kind, value, from, to });
    }
    return terms;
  }
}
