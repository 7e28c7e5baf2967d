// Parses one number, in digits, words or both: "2.5 million", "two and a half", "half a dozen".
import type { Lexicon } from './lexicon.ts';
import type { Taken, Token } from './tokens.ts';

/** A text to read numbers in, and how to settle what is ambiguous in it. */
export interface Source {
  text: string;
  tokens: Token[];
  words: Lexicon;
  valuesOfDigits: (digits: string) => number[];
  /** Which reading to take of "1.200" or "dos cuartos". */
  reading: 0 | 1;
}

interface Quantity extends Taken<number> {
  /** "A", "half" and "a quarter" count only before what they measure. */
  needsUnit?: boolean;
}

/** `room` is what a further part must stay below: 100 after "two hundred", and 0 after "two". */
interface Part {
  value: number;
  room: number;
}

const MOST_PARTS = 40;
const WRITTEN_DENOMINATORS = [2, 3, 4, 5, 8, 16];

/** The number that starts at a token. Its value is NaN if its words don't make one number. */
export function quantityAt(source: Source, at: number): Quantity | undefined {
  const first = firstPartAt(source, at);
  if (!first) return undefined;
  let parts: Part[] = first.next === at ? [] : [partOf(source, at, first.value)];
  let { next } = first;
  let beforeAnd: Quantity | undefined;

  for (let count = 0; count < MOST_PARTS; count++) {
    const scale = scaleAt(
      source,
      parts[0] && first.next === next && first.value < 1 ? skipOf(source, next) : next,
      parts,
    );
    if (scale) {
      const scaled = multiplied(parts, scale.value);
      // "Between two hundred and three hundred" holds two numbers.
      if (!scaled) return beforeAnd ?? { value: NaN, next: scale.next };
      parts = scaled;
      next = scale.next;
      continue;
    }
    const room = parts.at(-1)?.room ?? 0;
    const isWeak = first.needsUnit === true && next === first.next;
    const fraction = isWeak
      ? undefined
      : (decimalsAt(source, next) ?? addedFractionAt(source, next, room));
    const more = fraction ?? nextCountAt(source, next, room);
    if (!more) break;
    if (source.words.and(source.tokens, next) || source.tokens[next]?.key === ',')
      beforeAnd = { value: sumOf(parts), next };
    parts.push(
      fraction ? { value: more.value, room: 0 } : partOf(source, more.next - 1, more.value),
    );
    next = more.next;
  }
  return { value: sumOf(parts), next, needsUnit: next === first.next && first.needsUnit };
}

/** The index after "of a" in "a quarter of a million" and "half an hour". */
export function skipOf({ words, tokens }: Source, at: number): number {
  const next = words.of(tokens, at)?.next ?? at;
  const article = words.articles(tokens, next);
  return article?.value === 1 ? article.next : next;
}

export function isDigits(token: Token | undefined): boolean {
  return /^\.?\d/.test(token?.key ?? '');
}

/** Whether nothing follows that a number before this token could count. */
export function endsPhrase({ tokens, words }: Source, at: number): boolean {
  return !/^[\p{L}\d]/u.test(tokens[at]?.key ?? '') || words.particles(tokens, at) !== undefined;
}

/** A scale that stands alone, as in "mil cien", is left for the caller to take. */
function firstPartAt(source: Source, at: number): Quantity | undefined {
  const { words, tokens } = source;
  const fraction = fractionAt(source, at);
  if (fraction) return fraction;
  const [article, count] = [words.articles(tokens, at), countAt(source, at)];
  if (
    article &&
    article.next >= (count?.next ?? 0) &&
    !(count && words.point(tokens, count.next))
  ) {
    const added = addedFractionAt(source, article.next, 0);
    return { ...article, needsUnit: !added };
  }
  return count ?? (words.scales(tokens, at) && { value: 0, next: at });
}

function countAt(
  { words, tokens, valuesOfDigits, reading }: Source,
  at: number,
): Taken<number> | undefined {
  const token = tokens[at];
  if (!token || !isDigits(token)) return words.cardinals(tokens, at);
  const values = valuesOfDigits(token.key);
  return { value: values[reading] ?? values[0] ?? NaN, next: at + 1 };
}

function partOf({ tokens }: Source, at: number, value: number): Part {
  return { value, room: value >= 100 && !isDigits(tokens[at]) ? 100 : 0 };
}

/** The "five" in "a hundred and five". Digits go on only to another scale: "2 million 500 thousand". */
function nextCountAt(source: Source, from: number, room: number): Taken<number> | undefined {
  const { words, tokens } = source;
  if ((tokens[from - 1]?.key.length ?? 0) <= 2) return undefined;
  const isComma = room >= 1000 && tokens[from]?.key === ',';
  const at = isComma ? from + 1 : (words.and(tokens, from)?.next ?? from);
  const count = countAt(source, at);
  if (!count || count.value >= room || count.value === 0) return undefined;
  if (at > from && words.articles(tokens, at) && !endsPhrase(source, count.next)) return undefined;
  const isScaled = words.scales(tokens, count.next) ?? words.multipliers(tokens, count.next);
  return (isDigits(tokens[at]) || (isComma && count.value < 100)) && !isScaled ? undefined : count;
}

function scaleAt(source: Source, at: number, parts: Part[]): Taken<number> | undefined {
  const { words, tokens, text } = source;
  const scale = words.scales(tokens, at) ?? (parts[0] && words.multipliers(tokens, at));
  const token = tokens[at];
  if (!scale || !token) return undefined;
  // The k in "5 k-cups" is no scale.
  if (token.key.length === 1 && /[-&']/.test(text.charAt(token.end))) return undefined;
  // In French, "deux cents" is 200, and "50 cents" is half a euro.
  const isCents =
    isDigits(tokens[at - 1]) || (parts.at(-1)?.room === 0 && sumOf(parts.slice(-1)) >= 20);
  const goesOn = words.currencies(tokens, scale.next) ?? words.scales(tokens, scale.next);
  if (!isCents || !words.cents(tokens, at) || goesOn) return scale;
  return words.scales(tokens, at) && { ...scale, value: NaN };
}

/** A scale multiplies all the smaller parts before it: "two hundred and five | thousand". */
function multiplied(parts: Part[], scale: number): Part[] | undefined {
  const kept = parts.slice(0, parts.findLastIndex(({ room }) => room >= scale) + 1);
  const hasCount = kept.length < parts.length;
  const value = (hasCount ? sumOf(parts.slice(kept.length)) : 1) * scale;
  const fits = value < (kept.at(-1)?.room ?? Infinity) && (hasCount || scale >= 100 || !parts[0]);
  return fits ? [...kept, { value, room: scale }] : undefined;
}

/** "Point two five", "point oh five", "virgule cinquante-deux". */
function decimalsAt(source: Source, at: number): Taken<number> | undefined {
  const { words, tokens } = source;
  let next = words.point(tokens, at)?.next;
  let digits = '';
  while (next !== undefined && digits.length < 15) {
    const key = tokens[next]?.key ?? '';
    const count = words.cardinals(tokens, next);
    if (!count && !/^(?:\d+|oh?)$/.test(key)) break;
    digits += count ? String(count.value) : key.replace(/oh?/, '0');
    next = count?.next ?? next + 1;
  }
  if (next === undefined || digits === '') return undefined;
  // "Virgule deux cent cinq" would be taken for 0.2 hundreds.
  return { value: words.scales(tokens, next)?.value === 100 ? NaN : Number(`.${digits}`), next };
}

/** "And a half", "et trois quarts", "½". After "a million" or "a dozen", it is a share of that. */
export function addedFractionAt(
  source: Source,
  from: number,
  room: number,
): Taken<number> | undefined {
  const { words, tokens } = source;
  const at = (words.and(tokens, from) ?? words.with(tokens, from))?.next ?? from;
  const isRunTogether = tokens[at]?.start === tokens[at - 1]?.start;
  const isWritten = !/^\p{L}/u.test(tokens[at]?.key ?? '');
  if (at === from && !isRunTogether && !isWritten) return undefined;
  const fraction = fractionAt(source, at) ?? bareFractionAt(source, at);
  if (!fraction || fraction.value >= 1) return undefined;
  // "Two and a half dozen" is one number, and "two and half a dozen" are two.
  const isOwn = words.articles(tokens, fraction.next) && words.scales(tokens, fraction.next + 1);
  const whole = room === 0 || room === 100 ? 1 : room;
  return isOwn ? undefined : { value: fraction.value * whole, next: fraction.next };
}

function fractionAt(source: Source, at: number): Quantity | undefined {
  const { words, tokens, reading } = source;
  const written = writtenFractionAt(source, at);
  if (written) return written;
  const article = words.articles(tokens, at);
  const count = article?.value === 1 ? article : countAt(source, at);
  if (!count) return bareFractionAt(source, at);

  const half = count.value === 1 ? words.half(tokens, count.next) : undefined;
  if (half)
    return {
      value: 0.5,
      next: half.next,
      needsUnit: count === article || !endsPhrase(source, half.next),
    };
  const sure = words.fractions(tokens, count.next);
  const share = sure ?? words.unsureFractions(tokens, count.next);
  if (!share) return undefined;
  const isMeasuring =
    words.units(tokens, skipOf(source, share.next)) ??
    words.scales(tokens, skipOf(source, share.next));
  const isOne = count.value === 1 && (count === article || endsPhrase(source, share.next));
  const isWhole = !sure && !isMeasuring && !isOne && reading === 1;
  // "Thirty fifths" may be a thirty-fifth.
  const value = count.value < 20 ? count.value / (isWhole ? 1 : share.value) : NaN;
  return { value, next: share.next, needsUnit: count === article };
}

function bareFractionAt({ words, tokens }: Source, at: number): Quantity | undefined {
  const half = words.half(tokens, at);
  const share = half
    ? { ...half, value: 2 }
    : (words.fractions(tokens, at) ?? words.unsureFractions(tokens, at));
  return share && share.value <= 4
    ? { value: 1 / share.value, next: share.next, needsUnit: true }
    : undefined;
}

/** "½" and "3/4". Alone within a sentence, the second may be a date. */
function writtenFractionAt({ tokens, text }: Source, at: number): Quantity | undefined {
  const token = tokens[at];
  if (!token) return undefined;
  const [, over, under] = /^(\d)⁄(\d+)$/.exec(token.key.normalize('NFKC')) ?? [];
  if (over) return { value: Number(over) / Number(under), next: at + 1 };

  const [, top, bottom] =
    /^([1-9]\d?)\/([1-9]\d?)(?![\d/]|[.,]\d)/.exec(text.slice(token.start, token.start + 8)) ?? [];
  if (!top || Number(top) >= Number(bottom)) return undefined;
  const value = WRITTEN_DENOMINATORS.includes(Number(bottom)) ? Number(top) / Number(bottom) : NaN;
  return { value, next: at + 3, needsUnit: tokens.length > (tokens[0]?.key === '-' ? 4 : 3) };
}

/** Rounds off floating-point error, so that 1.1k is 1100. */
export function rounded(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(15));
}

function sumOf(parts: Part[]): number {
  return rounded(parts.reduce((sum, { value }) => sum + value, 0));
}
