// A number with its sign, its currency and its cents: "-$5", "five euros fifty", "20 cents".
import { isCurrencyCode } from './currencies.ts';
import type { Measure } from './neighbours.ts';
import {
  addedFractionAt,
  endsPhrase,
  isDigits,
  quantityAt,
  rounded,
  skipOf,
  type Source,
} from './quantities.ts';
import { after, before } from './spans.ts';
import type { Taken } from './tokens.ts';

export interface Amount {
  value: number;
  /** The ISO codes that its sign or name may stand for. */
  currencies?: string[];
  /** It is a percentage, or has a unit such as "kg". */
  hasUnit?: boolean;
}

const UNIT = /^(?:kg|g|lbs?|oz|km|cm|mm|ml|l|[kmgt]b|x)$/;

/** Each reading of the amount at a token. Beside a currency, digits are read by `forMoney`. */
export function amountsAt(
  plain: Source,
  forMoney: Source,
  at: number,
): Measure<Amount> | undefined {
  const first = amountAt(plain, at);
  if (!first) return undefined;
  const source = first.value.currencies ? forMoney : plain;
  const isPlain = first.next === at + 1 && /^\d+$/.test(plain.tokens[at]?.key ?? '');
  const readings = isPlain
    ? [first]
    : [amountAt(source, at), amountAt({ ...source, reading: 1 }, at)];
  const amounts = readings
    .flatMap((reading) => (reading?.next === first.next ? reading.value : []))
    .filter(({ value }) => Math.abs(value) <= Number.MAX_SAFE_INTEGER);
  return { next: first.next, values: amounts, isShare: first.isShare };
}

function amountAt(
  source: Source,
  from: number,
): (Taken<Amount> & { isShare?: boolean }) | undefined {
  const { words, tokens } = source;
  const sign = signAt(source, from);
  const leading = leadingCurrencyAt(source, sign?.next ?? from);
  const innerSign = leading && signAt(source, leading.next);
  const at = (innerSign ?? leading ?? sign)?.next ?? from;
  const quantity = quantityAt(source, at);
  if (!quantity || isIdiom(source, at, quantity.next)) return undefined;

  const scale = moneyScaleAt(source, quantity.next, leading !== undefined);
  const end = scale?.next ?? quantity.next;
  const trailing = trailingCurrencyAt(
    source,
    quantity.needsUnit && quantity.value < 1 ? skipOf(source, end) : end,
  );
  const named = commonTo(leading?.value, trailing?.value);
  const isShare = quantity.value < 1 && !isDigits(tokens[quantity.next - 1]);
  if (quantity.needsUnit && !isCount(source, quantity, trailing?.next)) {
    const isFraction = !(quantity.value >= 1);
    return isFraction ? { value: { value: NaN }, next: end, isShare: true } : undefined;
  }

  const whole = {
    value: rounded(quantity.value * (scale?.value ?? 1)),
    next: trailing?.next ?? end,
  };
  const { value, next: afterCents } = withCents(source, whole, {
    isMoney: named !== undefined,
    endsInCurrency: trailing !== undefined,
  });
  const last = afterCents > whole.next ? trailingCurrencyAt(source, afterCents) : undefined;
  const currencies = commonTo(named, last?.value);
  const next = last?.next ?? afterCents;
  const percent = words.percent(tokens, next);
  const isJoined = tokens[next]?.start === tokens[next - 1]?.end;
  const unit =
    percent ??
    (isJoined && isUnit(source, next) && !isDigits(tokens[next + 1])
      ? { next: next + 1 }
      : undefined);
  const factor = (sign ?? innerSign)?.value ?? 1;
  return {
    value: { value: value * factor + 0, currencies, hasUnit: unit !== undefined },
    next: unit?.next ?? next,
    isShare: isShare || percent !== undefined,
  };
}

/** A hyphen with a space after it is a dash. At the start it may be either. */
function signAt({ words, tokens, reading }: Source, at: number): Taken<number> | undefined {
  const [token, next] = [tokens[at], tokens[at + 1]];
  if (token?.key !== '-') {
    const word = words.minus(tokens, at);
    return word && { value: -1, next: word.next };
  }
  if (
    tokens[at - 1]?.end === token.start &&
    /^[\p{L}\d]/u.test(tokens[at - 1]?.key ?? '') &&
    !words.currencies(tokens, at - 1)
  )
    return undefined;
  if (next?.start === token.end) return { value: -1, next: at + 1 };
  return at === 0 ? { value: reading === 0 ? -1 : 1, next: 1 } : undefined;
}

/** A sign or a code. A name, as in "pounds 5", belongs to something else. */
function leadingCurrencyAt({ words, tokens }: Source, at: number): Taken<string[]> | undefined {
  const currency = words.currencies(tokens, at) ?? unknownSignAt(tokens, at);
  return (tokens[at]?.key.length ?? 0) <= 3 ? currency : undefined;
}

/** "Euros", "de dólares" after a scale, and "$ CAD". */
function trailingCurrencyAt(source: Source, from: number): Taken<string[]> | undefined {
  const { words, tokens } = source;
  const isScaled = words.scales(tokens, from - 1) ?? words.multipliers(tokens, from - 1);
  const at = (isScaled && words.of(tokens, from)?.next) ?? from;
  const currency = words.currencies(tokens, at) ?? unknownSignAt(tokens, at) ?? codeAt(source, at);
  if (!currency) return undefined;
  // In "2 $10 notes", the sign is the next number's.
  const [sign, next] = [tokens[currency.next - 1], tokens[currency.next]];
  if (isDigits(next) && next?.start === sign?.end && tokens[at]?.start !== tokens[at - 1]?.end)
    return undefined;
  const second = isDigits(tokens[currency.next + 1])
    ? undefined
    : words.currencies(tokens, currency.next);
  return { value: commonTo(currency.value, second?.value) ?? [], next: (second ?? currency).next };
}

function unknownSignAt(tokens: Source['tokens'], at: number): Taken<string[]> | undefined {
  return /^(?!¢)\p{Sc}$/u.test(tokens[at]?.key ?? '') ? { value: [], next: at + 1 } : undefined;
}

/** The rarer codes count only in capitals, since many are words. */
function codeAt({ tokens, text }: Source, at: number): Taken<string[]> | undefined {
  const code = tokens[at] ? text.slice(tokens[at].start, tokens[at].end) : '';
  return isCurrencyCode(code) ? { value: [code], next: at + 1 } : undefined;
}

function commonTo(one?: string[], other?: string[]): string[] | undefined {
  return one && other ? one.filter((code) => other.includes(code)) : (one ?? other);
}

/** The "m" of "$5m" and "5 M€". With no currency, it may as well be metres. */
function moneyScaleAt(source: Source, at: number, isMoney: boolean): Taken<number> | undefined {
  const { words, tokens, text } = source;
  const scale = words.moneyScales(tokens, at);
  if (!scale || /[-&'/]/.test(text.charAt(tokens[at]?.end ?? 0))) return undefined;
  if (isMoney || words.currencies(tokens, scale.next)) return scale;
  return isUnit(source, at) ? undefined : { ...scale, value: NaN };
}

/** An article is 1 alone, and in "una persona", "un euro" and "una o dos". Not in "a euro account". */
function isCount(source: Source, { value, next }: Taken<number>, afterCurrency?: number): boolean {
  const { words, tokens } = source;
  const isNumberAt = (at: number): boolean => quantityAt(source, at) !== undefined;
  if (afterCurrency !== undefined)
    return endsPhrase(source, afterCurrency) || isNumberAt(afterCurrency);
  if (!(value >= 1)) return false;
  const isAlone =
    tokens.length <= 6 &&
    tokens.every((_, at) =>
      at < next ? at >= next - (value === 1 ? 1 : 2) : endsPhrase(source, at),
    );
  const isWord = value > 1 || words.cardinals(tokens, next - 1) !== undefined;
  const link = words.or(tokens, next) ?? words.to(tokens, next) ?? words.operators(tokens, next);
  const isLinked = link !== undefined && isNumberAt(link.next);
  return ((isAlone || isLinked) && isWord) || words.counted(tokens, next) !== undefined;
}

/** "20 cents", "$5 and 20 cents", "5 euros 50", "cinco euros y medio" and "siete con cincuenta". */
function withCents(
  source: Source,
  whole: Taken<number>,
  { isMoney, endsInCurrency }: { isMoney: boolean; endsInCurrency: boolean },
): Taken<number> {
  const { words, tokens } = source;
  const own = words.cents(tokens, whole.next);
  if (own) return { value: rounded(whole.value / 100), next: own.next };

  const fraction = isMoney ? addedFractionAt(source, whole.next, 0) : undefined;
  if (fraction) return { value: rounded(whole.value + fraction.value), next: fraction.next };

  const link = words.with(tokens, whole.next);
  const afterComma = isMoney && tokens[whole.next]?.key === ',' ? whole.next + 1 : whole.next;
  const at = (link ?? words.and(tokens, afterComma))?.next ?? afterComma;
  const part = quantityAt(source, at);
  if (!part || part.needsUnit) return whole;
  const named =
    words.cents(tokens, part.next) ?? (isMoney ? words.subunits(tokens, part.next) : undefined);
  const { next } = named ?? part;
  const isEnd = endsPhrase(source, next) || (link && words.currencies(tokens, next));
  // The currency stands for the decimal mark in "5 euros 50", but "$20 30" is two amounts.
  const isAfterCurrency = at === whole.next && endsInCurrency;
  const isImplied =
    (link !== undefined || isAfterCurrency) && isEnd && Number.isInteger(whole.value);
  if (!named && !isImplied) return whole;
  // "Five euros five" may be 5.05 or 5.50.
  const isCents =
    Number.isInteger(part.value) && part.value < 100 && (named !== undefined || part.value >= 10);
  if (!isCents && !link && !(part.value < 10)) return whole;
  return { value: isCents ? rounded(whole.value + part.value / 100) : NaN, next };
}

/** In capitals, G and MM may be scales. */
function isUnit({ tokens, text }: Source, at: number): boolean {
  const token = tokens[at];
  return (
    token !== undefined &&
    UNIT.test(token.key) &&
    !/^(?:G|MM)$/.test(text.slice(token.start, token.end))
  );
}

function isIdiom({ words, tokens, text }: Source, at: number, next: number): boolean {
  const token = tokens[at];
  if (next !== at + 1 || !token || isDigits(token)) return false;
  return words.languages.some((each) =>
    each.isIdiom(token.key, before(text, token), after(text, token)),
  );
}
