import type { Amount, NumberGrammar } from '../values/grammar.ts';
import type { Conventions } from '../values/conventions.ts';
import { CURRENCY_CODE, DIGITS, isPartOfToken, valuesOfDigits } from '../values/numbers.ts';
import {
  after,
  before,
  oneOf,
  spanOf,
  WORD_END,
  WORD_START,
  type TextRange,
} from '../values/spans.ts';
import { isAlone } from './frames.ts';

const SMALL = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
  fifteen sixteen seventeen eighteen nineteen`.split(/\s+/);
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');

const SCALES = new Map([
  ['dozen', 12],
  ['hundred', 100],
  ['k', 1e3],
  ['grand', 1e3],
  ['thousand', 1e3],
  ['million', 1e6],
  ['billion', 1e9],
]);

const DIGIT = oneOf(SMALL.slice(1, 10));

/** Words for 0 to 99. */
export const BELOW_HUNDRED = `(?:${oneOf(TENS)}(?:[ -]${DIGIT})?|${oneOf(SMALL)})`;

const SCALE = oneOf([...SCALES.keys()].filter((scale) => scale !== 'k'));
const PART = String.raw`(?:${BELOW_HUNDRED}|${SCALE})\b`;

/** A run of number words, whether or not they make one number. */
const NUMBER_WORDS =
  String.raw`(?:(?:half )?an? (?=${SCALE}))?${PART}` +
  String.raw`(?:(?:[ -]|(?<=${SCALE}) and |(?<=thousand|million), | point )${PART}){0,30}` +
  `(?: and a half(?: ${SCALE})?)?`;

const HUNDREDS = `(?:(?:${BELOW_HUNDRED} )?hundred(?: ${BELOW_HUNDRED})?|${BELOW_HUNDRED})`;
const WELL_FORMED = new RegExp(
  `^(?:${HUNDREDS} billion )?(?:${HUNDREDS} million )?` +
    `(?:(?:${HUNDREDS} )?(?:thousand|grand) )?(?:${HUNDREDS} )?(?:dozen )?$`,
);

const CURRENCY_BEFORE = String.raw`(?:(?:us|[acr])?\p{Sc}|${CURRENCY_CODE})`;
const CURRENCY_AFTER = String.raw`(?:[\p{Sc}%元円块](?!\d)|(?:${CURRENCY_CODE}|dollars?|bucks?|euros?|pounds?|quid|yen|percent)${WORD_END})`;
const UNIT = `(?:kg|g|lbs?|oz|km|cm|mm|ml|l|[kmgt]b|x)${WORD_END}`;

const NUMBER = new RegExp(
  String.raw`${WORD_START}(?<minus>-|minus |negative )?(?:(?<leading>${CURRENCY_BEFORE}) ?(?<inner>-)?)?` +
    `(?:(?<digits>${DIGITS})(?<half> and a half)?(?: ?(?<scale>${oneOf([...SCALES.keys()])})${WORD_END})?` +
    `|(?<words>${NUMBER_WORDS}))(?: ?(?<trailing>${CURRENCY_AFTER})|${UNIT})?`,
  'giu',
);
const BEFORE_PRONOUN_ONE =
  /\b(?:the|that|this|which|no|any|each|every|another|other|first|second|third|last|next|new|(?:the|that|this|my|an?) (?!(?:for|of|to|and)\b)\w+(?<!room|table|booking)) $/i;
const CENTS = /^ ?(?:cents?|pence|p)\b/i;

export const numbers: NumberGrammar = { find: findAmounts, findDatePhrases };

function findAmounts(text: string, conventions: Conventions): Amount[] {
  const found = [...text.matchAll(NUMBER)].flatMap((match) => {
    const span = spanOf(match);
    if (isPartOfToken(text, span) || isPronoun(text, match)) return [];
    const values = valuesOf(match.groups ?? {}, conventions);
    return values.length === 0 ? [] : { ...span, values };
  });
  const none = [...text.matchAll(/\bnone\b/gi)].map(spanOf).filter((span) => isAlone(text, span));
  return [...withCents(text, found), ...none.map((span) => ({ ...span, values: [0] }))];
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

/** "The blue one" and "one moment" give no number. */
function isPronoun(text: string, match: RegExpExecArray): boolean {
  if (match[0].toLowerCase() !== 'one') return false;
  const span = spanOf(match);
  const next = after(text, span);
  if (/^ (?:moment|sec|second|more thing|of (?:my|the|your))\b/i.test(next)) return true;
  return BEFORE_PRONOUN_ONE.test(before(text, span));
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

/** Undefined for words that are not one number, such as "twenty-five fifty". */
export function valueOfWords(written: string): number | undefined {
  const words = written.toLowerCase().replace(/-|, /g, ' ');
  if (words.startsWith('half ')) return (SCALES.get(words.split(' ')[2] ?? '') ?? 1) / 2;

  const [, whole, fraction = '', scale = ''] =
    new RegExp(`^(.+?) (and a half|point .+?)(?: (${SCALE}))?$`).exec(words) ?? [];
  if (whole === undefined) return wholeNumberOf(words);

  const digits = fraction === 'and a half' ? ['five'] : fraction.split(' ').slice(1);
  const decimals = digits.map((digit) => SMALL.indexOf(digit));
  const units = wholeNumberOf(whole);
  if (units === undefined || decimals.some((digit) => digit < 0 || digit > 9)) return undefined;
  if (fraction === 'and a half' && SCALES.has(whole.split(' ').at(-1) ?? '')) return undefined;
  return scaled(Number(`${units}.${decimals.join('')}`), scale);
}

/** Multiplies by a scale word, and rounds off floating-point error, so that 1.1k is 1100. */
function scaled(value: number, scale: string): number {
  const factor = SCALES.get(scale.toLowerCase());
  return factor === undefined ? value : Number((value * factor).toPrecision(15));
}

function wholeNumberOf(written: string): number | undefined {
  const words = written.replace(/^an? /, 'one ').replaceAll(' and ', ' ');
  if (!WELL_FORMED.test(`${words} `)) return undefined;
  let total = 0;
  let group = 0;
  for (const word of words.split(' ')) {
    const scale = SCALES.get(word);
    if (scale === undefined) {
      group += SMALL.includes(word) ? SMALL.indexOf(word) : 20 + 10 * TENS.indexOf(word);
    } else if (scale < 1000) {
      group = (group || 1) * scale;
    } else {
      total += (group || 1) * scale;
      group = 0;
    }
  }
  return total + group;
}

/** By a pattern, so that a bot which only reads numbers need not load chrono. */
function findDatePhrases(text: string, { monthNames }: Conventions): TextRange[] {
  const month = String.raw`${oneOf([...monthNames, 'sept'])}${WORD_END}`;
  const day = String.raw`(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|er)?${WORD_END}(?![.,]\d)`;
  const days = `${day}(?: ?(?:-|–|to|until) ?${day})?`;
  const year = String.raw`(?:,? (?:de )?(?:19|20)\d\d${WORD_END}(?! ?${CURRENCY_AFTER}))`;
  const count = String.raw`(?:\d{1,3}|${NUMBER_WORDS}) (?:minute|hour|day|week|month|year)s?`;
  const forms = [
    String.raw`(?<![\p{Sc}.,])${days}\.? (?:of |de )?${month}${year}?`,
    `${month}(?:${year}| (?:the )?${days}${year}?)`,
    `in ${count}|${count} (?:ago|from (?:now|today))`,
    '(?:twenty|thirty)[ -](?:first|second|third|[a-z]{3,5}th)',
  ];
  return [...text.matchAll(new RegExp(`${WORD_START}(?:${forms.join('|')})`, 'giu'))].map(spanOf);
}
