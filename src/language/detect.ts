import { languageOf } from './packs.ts';
import { wordSet } from './words.ts';

/*
 * Which of a bot's few languages a message is in. General detectors go by letter sequences, and so
 * take "María de la Cruz" for Spanish. This counts the words that only one language is known to have.
 */

/** Whether a word, in lower case, is one of a language's. */
export type Vocabulary = (word: string) => boolean;

/** The start of a long message says enough. */
const MOST_CHARACTERS = 2000;

/** Parts of names and addresses in many languages, and words that users of any language type. */
const NEUTRAL = wordSet(`
  the of and de del la las los el y da di do dos du des le les et van von der den und am im an zu
  san st ok okay no si yes stop menu email mail`);

/** An address, a code or a number. */
const NOT_A_WORD = /[\d@/\\_=]|\p{L}\.\p{L}/u;

/** "Spanish" for "es". A tag that names no known language is given back. */
export function nameOfLanguage(tag: string): string {
  const names = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });
  return names.of(tag) ?? tag;
}

/** A language's stop words and stock phrases, if it has a pack, and the words of these texts. */
export function vocabularyOf(locale: string, texts: Iterable<string>): Vocabulary {
  const pack = languageOf(locale);
  const hasPack = pack.code === new Intl.Locale(locale).language;
  const written = [...texts, ...(hasPack ? Object.values(pack.phrases) : [])].join('\n');
  const words = pack.wordsOf(written.replace(/\$\{[^{}]*\}|\{\{[^{}]*\}\}/g, ' '));
  const keyOf = (word: string): string => withoutAccents(hasPack ? pack.stem(word) : word);
  const known = new Set(words.map(keyOf));
  // Few languages share a script other than Latin, so there a word's first letter is enough.
  const letters = new Set(words.join('').replace(/[\p{sc=Latin}\p{N}]/gu, ''));
  const { isStopWord, isGreeting, isThanks } = pack;
  return (word) =>
    known.has(keyOf(word)) ||
    letters.has(word.charAt(0)) ||
    (hasPack && [isStopWord, isGreeting, isThanks].some((is) => is(word)));
}

/**
 * The language that clearly has most of the text's words, if one does. `lead` is how many of them
 * its closest rival lacks.
 */
export function detectLanguage<Key>(
  text: string,
  vocabularies: ReadonlyMap<Key, Vocabulary>,
): { language: Key; lead: number } | undefined {
  const words = [...new Set(tellingWordsOf(text))];
  const known = [...vocabularies].map(([language, has]) => ({
    language,
    words: words.filter(has),
  }));
  const [best, ...rivals] = known.sort((one, other) => other.words.length - one.words.length);
  if (!best) return undefined;
  const onlyIn = (one: typeof best, other: typeof best): number =>
    one.words.filter((word) => !other.words.includes(word)).length;
  if (rivals.some((rival) => onlyIn(best, rival) <= 2 * onlyIn(rival, best))) return undefined;
  return { language: best.language, lead: Math.min(...rivals.map((each) => onlyIn(best, each))) };
}

/** Without codes, and without names: the words with a capital, but for one that starts a sentence. */
function tellingWordsOf(text: string): string[] {
  const start = text.slice(0, MOST_CHARACTERS);
  const hasCase = /\p{Ll}/u.test(start);
  const isName = (token: string): boolean => hasCase && /^\P{L}*\p{Lu}\p{L}/u.test(token);
  const tokens = start.split(/[.!?]\s|\n/).flatMap((sentence) => {
    const all = sentence.trim().split(/\s+/);
    return all.filter((token, at) => !NOT_A_WORD.test(token) && (at === 0 || !isName(token)));
  });
  const words = new Intl.Segmenter(undefined, { granularity: 'word' }).segment(
    tokens.join(' ').normalize('NFKC').toLowerCase().replace(/['’]/g, ' '),
  );
  return Array.from(words, ({ segment }) => segment).filter(
    (word) => /\p{L}/u.test(word) && !/^[a-hj-z]$/.test(word) && !NEUTRAL.has(withoutAccents(word)),
  );
}

function withoutAccents(word: string): string {
  return word.normalize('NFD').replace(/[\u0300-\u036f]/g, '');
}
