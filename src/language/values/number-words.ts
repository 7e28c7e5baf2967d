import { oneOf } from './spans.ts';

const SMALL = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
  fifteen sixteen seventeen eighteen nineteen`.split(/\s+/);
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');

export const SCALES = new Map([
  ['dozen', 12],
  ['hundred', 100],
  ['k', 1e3],
  ['grand', 1e3],
  ['thousand', 1e3],
  ['million', 1e6],
  ['billion', 1e9],
]);

const DIGIT = oneOf(SMALL.slice(1, 10));

/** English words for 0 to 99. */
export const BELOW_HUNDRED = `(?:${oneOf(TENS)}(?:[ -]${DIGIT})?|${oneOf(SMALL)})`;

const SCALE = oneOf([...SCALES.keys()].filter((scale) => scale !== 'k'));
const PART = String.raw`(?:${BELOW_HUNDRED}|${SCALE})\b`;

/** A run of English number words, whether or not they make one number. */
export const NUMBER_WORDS =
  String.raw`(?:(?:half )?an? (?=${SCALE}))?${PART}` +
  String.raw`(?:(?:[ -]|(?<=${SCALE}) and |(?<=thousand|million), | point )${PART}){0,30}` +
  `(?: and a half(?: ${SCALE})?)?`;

const HUNDREDS = `(?:(?:${BELOW_HUNDRED} )?hundred(?: ${BELOW_HUNDRED})?|${BELOW_HUNDRED})`;
const WELL_FORMED = new RegExp(
  `^(?:${HUNDREDS} billion )?(?:${HUNDREDS} million )?` +
    `(?:(?:${HUNDREDS} )?(?:thousand|grand) )?(?:${HUNDREDS} )?(?:dozen )?$`,
);

/** Undefined for words that are no single number, such as "twenty-five fifty". */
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

/** Rounds off the error of binary fractions, so that 1.1k is 1100. */
export function scaled(value: number, scale: string): number {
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
