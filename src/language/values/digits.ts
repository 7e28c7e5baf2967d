import type { Conventions } from './conventions.ts';
import { after, before, LETTER, type TextRange } from './spans.ts';

/** Digits with any marks for thousands and decimals. `valuesOfDigits` reads them. */
export const DIGITS = String.raw`[1-9]\d{0,2}(?:[ ']\d{3}(?!\d)){1,5}(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![A-Za-z])\.\d+`;

const JOINED_BEFORE = new RegExp(String.raw`(?:\d[-/:.,]|${LETTER}[-+/_]?|[_^])$`, 'u');
const JOINED_AFTER = new RegExp(
  String.raw`^(?:${LETTER}|[\d\p{No}_^年月日号点時时万千百亿億]|[-/:]\d)`,
  'u',
);

/** Whether a number is joined to more letters or digits, as in "A-12" and "3/4". */
export function isPartOfToken(text: string, span: TextRange): boolean {
  return JOINED_BEFORE.test(before(text, span)) || JOINED_AFTER.test(after(text, span));
}

/** "1.200" has two values, unless the locale settles what its mark means. */
export function valuesOfDigits(
  digits: string,
  isMoney: boolean,
  conventions: Conventions,
): number[] {
  if (digits.length > 40) return [];
  const grouped = /^[1-9]\d{0,2}([., '])(?:\d{3}\1)*\d{3}$|^[1-9]\d?(?:,\d\d)+,\d{3}$/;
  const digitsOf = (part: string): string => part.replace(/\D/g, '');
  const [, units = '', mark = '', decimals = ''] = /^(.*)([.,])(\d+)$/.exec(digits) ?? [];

  const asWhole = /^\d+$/.test(digits) || grouped.test(digits) ? [Number(digitsOf(digits))] : [];
  // As money, "1,2345" is a slip.
  const isSlip = isMoney && mark === conventions.groupMark && decimals.length > 3;
  const isDecimal =
    !isSlip && !units.includes(mark) && (/^\d*$/.test(units) || grouped.test(units));
  const asDecimal = isDecimal ? [Number(`${digitsOf(units)}.${decimals}`)] : [];

  if (asWhole.length === 0 || asDecimal.length === 0) return [...asWhole, ...asDecimal];
  if (mark === conventions.groupMark) return asWhole;
  // Money rarely has three decimals, so for money the locale's mark settles nothing.
  const isSettled = mark === conventions.decimalMark && conventions.hasRegion && !isMoney;
  return isSettled ? asDecimal : [...asWhole, ...asDecimal];
}

export function titleOf(value: number, { decimalMark }: Conventions): string {
  const plain = String(value).includes('e') ? value.toFixed(20) : String(value);
  // A fourth decimal keeps 1.234 from being read as thousands.
  return plain.replace(/^-?[1-9]\d{0,2}\.\d{3}$/, '$&0').replace('.', decimalMark);
}
