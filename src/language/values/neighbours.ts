// A number is read together with the words around it. If they change its size, or make it vague, a
// range or a bound, then the bare number is not what was meant, and it has no value.
import { isPartOfToken } from './digits.ts';
import type { Bound } from './number-words.ts';
import { endsPhrase, isDigits, type Source } from './quantities.ts';
import type { TextRange } from './spans.ts';

/** What was read from a token on. */
export interface Measure<T> {
  next: number;
  /** Several if it is ambiguous, and none if it can't be read. */
  values: T[];
  /** A fraction or a percentage, which "of" makes a share of the next number. */
  isShare?: boolean;
}

export interface MeasureMention<T> extends Measure<T>, TextRange {
  at: number;
  /** Digits within a code, which say nothing about the numbers beside them. */
  isCode: boolean;
  /** What joins it to the number before. */
  link?: 'to' | 'or';
}

const ARITHMETIC = /^[ ()]{0,3}[+*×x/÷^=][-+* ()]{0,4}$/;

/** Every number in a text. `accepts` is the kind of bound that is wanted, as by `max_price`. */
export function mentionsIn<T>(
  source: Source,
  readAt: (at: number) => Measure<T> | undefined,
  accepts?: Bound,
): MeasureMention<T>[] {
  const { words, tokens, text } = source;
  const mentions: MeasureMention<T>[] = [];
  let isQualified = false;
  let isBetween = false;
  let opensRange = false;

  for (let at = 0; at < tokens.length;) {
    const bound = words.boundsBefore(tokens, at);
    const vague = words.vagueBefore(tokens, at);
    const limit = (vague?.next ?? 0) > (bound?.next ?? 0) ? vague : bound;
    const qualifier = words.approximations(tokens, at) ?? limit;
    const measure = qualifier ? undefined : readAt(at);
    if (!measure) {
      const isPoint = words.point(tokens, at) !== undefined;
      const isNeutral = words.approximations(tokens, at) ?? (limit && limit.value === accepts);
      isQualified = isPoint || (qualifier !== undefined && (isQualified || !isNeutral));
      isBetween = words.between(tokens, at) !== undefined || (isBetween && qualifier !== undefined);
      at = qualifier?.next ?? at + 1;
      continue;
    }

    const next = endOfRun(source, measure.next);
    const span = { start: tokens[at]?.start ?? 0, end: tokens[next - 1]?.end ?? 0 };
    const isInWord = tokens[at - 1]?.start === span.start || tokens[next]?.end === span.end;
    const isCode = isInWord || isPartOfToken(text, span);
    const isRefused =
      isCode ||
      isQualified ||
      next > measure.next ||
      isQualifiedAt(source, next, accepts) ||
      hasMisspeltPart(source, at, next);
    const mention = { ...measure, ...span, at, next, isCode, ...(isRefused && { values: [] }) };
    const last = mentions.at(-1);
    if (last) relate(source, last, mention, opensRange);
    mentions.push(mention);
    [opensRange, isBetween, isQualified] = [isBetween, false, false];
    at = next;
  }
  return mentions;
}

/** Skips number words that follow a number and don't belong to it: "twenty-five fifty". */
function endOfRun(source: Source, from: number): number {
  let next = from;
  for (let more = strayWordAt(source, next); more; more = strayWordAt(source, next)) next = more;
  return next;
}

function strayWordAt({ words, tokens }: Source, at: number): number | undefined {
  const isOrdinal = (key: string): boolean =>
    words.languages.some(({ ordinal }) => ordinal.test(key));
  const size = words.scales(tokens, at) ?? words.fractions(tokens, at);
  if (isDigits(tokens[at - 1])) {
    // "3 hundredths", but not "2 fifth floor rooms".
    const key = tokens[at]?.key ?? '';
    return /[sl]$/.test(key) && isOrdinal(key) ? at + 1 : size?.next;
  }
  const tables = [
    words.cardinals,
    words.scales,
    words.multipliers,
    words.fractions,
    words.unsureFractions,
  ];
  if (!tables.some((table) => table(tokens, at - 1))) return undefined;

  // "Twenty-first" is an ordinal, where "two first class" is a count.
  const afterAnd = words.and(tokens, at)?.next ?? at;
  const key = tokens[afterAnd]?.key ?? '';
  const isCount =
    (words.cardinals(tokens, at - 1)?.value ?? 20) < 20 && /^(?:first|second)$/.test(key);
  if (!isCount && isOrdinal(key)) return afterAnd + 1;
  return (size ?? (words.articles(tokens, at) ? undefined : words.cardinals(tokens, at)))?.next;
}

/** "2 milion", "twenty fiv", "thirthy five". Money may hang on it, so the word is not guessed. */
function hasMisspeltPart({ words, tokens }: Source, at: number, next: number): boolean {
  if (words.isMisspeltScale(tokens[next])) return true;
  const [lead, first] = [words.and(tokens, at - 1) ? at - 2 : at - 1, tokens[at]];
  // A shorter word is too often another one: "there", "then".
  const isLong = (tokens[lead]?.key.length ?? 0) > 5 || /y$/.test(tokens[lead]?.key ?? '');
  const isMisspelt = words.isMisspeltCardinal(tokens[lead]) || words.isMisspeltScale(tokens[lead]);
  if (!isDigits(first) && isLong && isMisspelt) return true;

  const last = (words.scales(tokens, next - 1) ?? words.cardinals(tokens, next - 1))?.value ?? 0;
  const rest = words.and(tokens, next)?.next ?? next;
  const hasRoom = last >= 20 && last % 10 === 0;
  return hasRoom && !words.particles(tokens, rest) && words.isMisspeltCardinal(tokens[rest]);
}

/** Whether two numbers may be one that is oddly written: "4 . 8", "1, 000", "2 million 500". */
function mayBeOne<T>(source: Source, one: MeasureMention<T>, other: MeasureMention<T>): boolean {
  const { words, tokens, text } = source;
  const gap = text.slice(one.end, other.start);
  const [last, first] = [tokens[one.next - 1], tokens[other.at]];
  if (isDigits(last) && isDigits(first)) {
    const isFraction =
      gap === ' ' && /^\d+\/\d+$/.test(text.slice(other.start, other.end + 3).split(' ')[0] ?? '');
    const isSpaced =
      gap === ' . ' || gap === ' , ' || (/^[.,]? $/.test(gap) && /^0\d\d$/.test(first?.key ?? ''));
    return isFraction || isSpaced;
  }
  if ((words.and(tokens, one.next)?.next ?? one.next) !== other.at || other.isCode) return false;
  const scale = words.scales(tokens, one.next - 1) ?? words.multipliers(tokens, one.next - 1);
  const ten = words.cardinals(tokens, one.next - 1)?.value ?? 0;
  const isRound =
    ten >= 20 && ten % 10 === 0 && (words.cardinals(tokens, other.at)?.value ?? 10) < 10;
  return (isRound || (scale !== undefined && isDigits(first))) && endsPhrase(source, other.next);
}

function isQualifiedAt(source: Source, at: number, accepts?: Bound): boolean {
  const { words, tokens } = source;
  if (words.approximations(tokens, at)) return false;
  const bound = words.boundsAfter(tokens, at);
  return bound ? bound.value !== accepts : words.vagueAfter(tokens, at) !== undefined;
}

/** Takes the values from two numbers that are one range or one sum. */
function relate<T>(
  source: Source,
  one: MeasureMention<T>,
  other: MeasureMention<T>,
  opensRange: boolean,
): void {
  const { words, tokens } = source;
  const links = (table: Source['words']['to']): boolean =>
    table(tokens, one.next)?.next === other.at;
  const gap = source.text.slice(one.end, other.start).trim();
  if (ARITHMETIC.test(gap) || mayBeOne(source, one, other)) [one.values, other.values] = [[], []];
  if (one.isCode || other.isCode) return;

  const isSigned =
    /^[-\p{L}]/u.test(tokens[other.at]?.key ?? '') &&
    gap === '' &&
    (tokens[other.at]?.key === '-' || words.minus(tokens, other.at) !== undefined);
  const isSum =
    (links(words.operators) && endsPhrase(source, other.next)) ||
    (one.isShare === true && (links(words.of) || (gap === '' && one.values.length === 0)));
  const isRange = /^[-–—]$/.test(gap) || isSigned || (opensRange && links(words.and));

  // "Change 20 to 50" and "2 or 3" give two numbers, but neither may be left to stand alone.
  other.link = links(words.to) ? 'to' : links(words.or) ? 'or' : undefined;
  const isHalfRead = other.link !== undefined && one.values.length * other.values.length === 0;
  if (isSum || isRange || isHalfRead) [one.values, other.values] = [[], []];
}
