import { findEmails, findUris } from './addresses.ts';
import { findClockTimes } from './clock.ts';
import type { Conventions } from './conventions.ts';
import { NUMBER_WORDS, scaled, SCALES, valueOfWords } from './number-words.ts';
import {
  after,
  before,
  inOrder,
  isAlone,
  LETTER,
  masked,
  oneOf,
  spanOf,
  WORD_END,
  WORD_START,
  type Found,
  type Span,
} from './spans.ts';

const CODE = '(?:usd|eur|gbp|chf|jpy|cny|inr|cad|aud|brl|mxn|sek|nok|dkk|pln)';
const LEADING = String.raw`(?:(?:us|[acr])?\p{Sc}|${CODE})`;
const TRAILING = String.raw`(?:[\p{Sc}%元円块](?!\d)|(?:${CODE}|dollars?|bucks?|euros?|pounds?|quid|yen|percent)${WORD_END})`;
const MEASURE = `(?:kg|g|lbs?|oz|km|cm|mm|ml|l|[kmgt]b|x)${WORD_END}`;
const DIGITS = String.raw`[1-9]\d{0,2}(?:[ ']\d{3}(?!\d)){1,5}(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+`;

const NUMBER = new RegExp(
  String.raw`${WORD_START}(?<minus>-|minus |negative )?(?:(?<leading>${LEADING}) ?(?<inner>-)?)?` +
    `(?:(?<digits>${DIGITS})(?<half> and a half)?(?: ?(?<scale>${oneOf([...SCALES.keys()])})${WORD_END})?` +
    `|(?<words>${NUMBER_WORDS}))(?: ?(?<trailing>${TRAILING})|${MEASURE})?`,
  'giu',
);
const JOINED_BEFORE = new RegExp(String.raw`(?:\d[-/:.,]|${LETTER}[-/_])$`, 'u');
const JOINED_AFTER = new RegExp(
  String.raw`^(?:${LETTER}|[_年月日号点時时万千百亿億]|[-/:]\d)`,
  'u',
);
const POINTS_AT_ONE =
  /\b(?:the|that|this|which|no|any|each|every|another|other|first|second|third|last|next|new|(?:the|that|this|my|an?) (?!(?:for|of|to|and)\b)\w+(?<!room|table|booking)) $/i;
const CENTS = /^ ?(?:cents?|pence|p)\b/i;

export function findNumbers(text: string, conventions: Conventions): Found[] {
  const addresses = [...findEmails(text), ...findUris(text)];
  const times = findClockTimes(text, conventions).filter(({ isSurelyTime }) => isSurelyTime);
  const rest = masked(text, [...addresses, ...times, ...namedDates(text, conventions)]);

  const found = [...rest.matchAll(NUMBER)].flatMap((match) => {
    const span = spanOf(match);
    if (JOINED_BEFORE.test(before(rest, span)) || JOINED_AFTER.test(after(rest, span))) return [];
    if (isPronoun(rest, match)) return [];
    const values = valuesOf(match.groups ?? {}, conventions);
    return values.length === 0 ? [] : { ...span, values };
  });
  const none = [...rest.matchAll(/\bnone\b/gi)].map(spanOf).filter((span) => isAlone(rest, span));

  return inOrder([
    ...withCents(rest, found),
    ...none.map((span) => ({ ...span, values: [0] })),
  ]).map(({ values, ...span }) => ({
    ...span,
    readings: values.map((value) => ({ value, title: titleOf(value, conventions) })),
  }));
}

interface Amount extends Span {
  values: number[];
}

/** Makes one amount of "5 dollars and 20 cents", and a fraction of "20 cents". */
function withCents(text: string, amounts: Amount[]): Amount[] {
  const result: Amount[] = [];
  for (const amount of amounts) {
    const cents = CENTS.exec(after(text, amount));
    const last = result.at(-1);
    if (!cents) {
      result.push(amount);
      continue;
    }
    const isJoined = last && /^ (?:and )?$/.test(text.slice(last.end, amount.start));
    const { start, values } = (isJoined ? result.pop() : undefined) ?? { ...amount, values: [0] };
    result.push({
      start,
      end: amount.end + cents[0].length,
      values: values.flatMap((units) =>
        amount.values.map((part) => Number((units + part / 100).toPrecision(15))),
      ),
    });
  }
  return result;
}

function isPronoun(text: string, match: RegExpExecArray): boolean {
  if (match[0].toLowerCase() !== 'one') return false;
  const span = spanOf(match);
  const next = after(text, span);
  if (/^ (?:moment|sec|second|more thing|of (?:my|the|your))\b/i.test(next)) return true;
  return POINTS_AT_ONE.test(before(text, span));
}

function valuesOf(groups: Partial<Record<string, string>>, conventions: Conventions): number[] {
  const { minus, inner, leading, trailing, digits, words = '', half, scale = '' } = groups;
  const isMoney = (leading ?? trailing) !== undefined;
  const sizes = digits ? valuesOfDigits(digits, isMoney, conventions) : [valueOfWords(words)];
  return sizes
    .filter((size) => size !== undefined)
    .map((size) => scaled(half ? size + 0.5 : size, scale))
    .filter((size) => size <= Number.MAX_SAFE_INTEGER)
    .map((size) => ((minus ?? inner) && size > 0 ? -size : size));
}

function valuesOfDigits(digits: string, isMoney: boolean, conventions: Conventions): number[] {
  if (digits.length > 40) return [];
  const grouped = /^[1-9]\d{0,2}([., '])(?:\d{3}\1)*\d{3}$|^[1-9]\d?(?:,\d\d)+,\d{3}$/;
  const wholeOf = (part: string): string => part.replace(/\D/g, '');
  const [, units = '', mark = '', decimals = ''] = /^(.*)([.,])(\d+)$/.exec(digits) ?? [];

  const asWhole = /^\d+$/.test(digits) || grouped.test(digits) ? [Number(wholeOf(digits))] : [];
  const isDecimal = !units.includes(mark) && (/^\d*$/.test(units) || grouped.test(units));
  const asDecimal = isDecimal ? [Number(`${wholeOf(units)}.${decimals}`)] : [];

  if (asWhole.length === 0 || asDecimal.length === 0) return [...asWhole, ...asDecimal];
  if (mark === conventions.groupMark) return asWhole;
  // Money rarely has three decimals, so there the locale's mark proves nothing.
  const isSettled = mark === conventions.decimalMark && conventions.hasRegion && !isMoney;
  return isSettled ? asDecimal : [...asWhole, ...asDecimal];
}

function titleOf(value: number, { decimalMark }: Conventions): string {
  const plain = String(value).includes('e') ? value.toFixed(20) : String(value);
  // A fourth decimal keeps 1.234 from being read as thousands.
  return plain.replace(/^-?[1-9]\d{0,2}\.\d{3}$/, '$&0').replace('.', decimalMark);
}

/** Dates with a month's name, and distances in time. This spares numbers the date library. */
function namedDates(text: string, { monthNames }: Conventions): Span[] {
  const month = String.raw`${oneOf([...monthNames, 'sept'])}${WORD_END}`;
  const day = String.raw`(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|er)?${WORD_END}(?![.,]\d)`;
  const days = `${day}(?: ?(?:-|–|to|until) ?${day})?`;
  const year = String.raw`(?:,? (?:de )?(?:19|20)\d\d${WORD_END}(?! ?${TRAILING}))`;
  const count = String.raw`(?:\d{1,3}|${NUMBER_WORDS}) (?:minute|hour|day|week|month|year)s?`;
  const forms = [
    String.raw`(?<![\p{Sc}.,])${days}\.? (?:of |de )?${month}${year}?`,
    `${month}(?:${year}| (?:the )?${days}${year}?)`,
    `in ${count}|${count} (?:ago|from (?:now|today))`,
    '(?:twenty|thirty)[ -](?:first|second|third|[a-z]{3,5}th)',
  ];
  return [...text.matchAll(new RegExp(`${WORD_START}(?:${forms.join('|')})`, 'giu'))].map(spanOf);
}
