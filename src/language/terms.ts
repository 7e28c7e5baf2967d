import { stemmer } from 'stemmer';

const FILLERS = new Set(
  `a about agent am an and any are as at be been but by can could d did do does for from had has
  have he hello help hey hi how i if in into is it its just like ll m may me might my need now of
  on or our please re s shall she should so some that the their them then there these they this to
  us user ve want was we were what when where which who will wish with would you your`.split(/\s+/),
);

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;
let segmenter: Intl.Segmenter | undefined;

/** A text's words in lower case, without punctuation, and with "n't" spelt out. */
export function wordsOf(text: string): string[] {
  const plain = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\b(?:can['’]?t|cannot)\b/g, 'can not')
    .replace(/\bwon['’]t\b/g, 'will not')
    .replace(/\b(do|does|did|is|are|was|were|would|should|could|have|has)n['’]?t\b/g, '$1 not');
  return (plain.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).flatMap((run) => {
    if (!UNSPACED.test(run)) return run;
    segmenter ??= new Intl.Segmenter(undefined, { granularity: 'word' });
    return Array.from(segmenter.segment(run), ({ segment }) => segment);
  });
}

/** The stems of the words that carry a text's meaning. A text of fillers alone keeps them. */
export function termsOf(text: string): string[] {
  const words = wordsOf(text);
  const telling = words.filter((word) => !FILLERS.has(word));
  return (telling.length > 0 ? telling : words).map(stemmer);
}

export function isFiller(word: string): boolean {
  return FILLERS.has(word);
}

/** The same for texts that differ only in case and punctuation. */
export function plainWording(text: string): string {
  return wordsOf(text).join(' ') || text.trim();
}

/** Word for word, whatever the case and punctuation. */
export function isSameWording(one: string, other: string): boolean {
  return plainWording(one) === plainWording(other);
}
