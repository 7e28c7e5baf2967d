// Finds the names of people and places. `vocabulary` is the bot's own words, which are never names.
import type { Language } from './language.ts';

const CAPITALISED = /\p{Lu}[\p{L}\p{M}'’-]*(?:\.? \p{Lu}[\p{L}\p{M}'’-]*){0,3}/gu;
const MOST_WORDS = 4;

/** Whether the message is a few capitalised words and nothing else. */
export function isBareName(text: string, vocabulary: string[], language: Language): boolean {
  const [name] = text.match(CAPITALISED) ?? [];
  return (
    name === text.trim() &&
    !language.isSmallTalk(text) &&
    language.wordsOf(text).every(nameWordTest(vocabulary, language))
  );
}

/** The name in a short answer to a question that asked for one. It may be in lower case. */
export function nameInAnswer(
  text: string,
  vocabulary: string[],
  language: Language,
): string | undefined {
  const { withoutFrame, isNonAnswer } = language.names;
  const [answer = ''] = withoutFrame(text.replace(/^[\s,]+/, '').trim()).split(/\s*,/);
  const words = language.wordsOf(answer);
  if (words.length > MOST_WORDS || answer.includes('?') || isNonAnswer(answer)) return undefined;

  // "Will" and "May" are stop words, but names too.
  const isOneCapitalisedWord = /^\p{Lu}\p{L}+$/u.test(answer);
  return isOneCapitalisedWord || words.some(nameWordTest(vocabulary, language))
    ? answer
    : undefined;
}

/** The only name in a sentence. One in lower case counts only if a name `isExpected`. */
export function nameInSentence(
  text: string,
  vocabulary: string[],
  language: Language,
  { isExpected }: { isExpected: boolean },
): string | undefined {
  const isNameWord = nameWordTest(vocabulary, language);
  const isName = (words: string): boolean =>
    words !== '' && language.wordsOf(words).every(isNameWord);

  const [only, ...others] = capitalisedRuns(text, language)
    .map((words) => words.filter(isName).join(' '))
    .filter(Boolean);
  if (only) return others.length === 0 ? only : undefined;
  const likely = isExpected ? language.names.likelyName.exec(text)?.[1] : undefined;
  return likely !== undefined && isName(likely) ? likely : undefined;
}

/** Each run of capitalised words. The message's first word counts only as in "Bob, not Ann". */
function capitalisedRuns(text: string, { isDeniedAt, names }: Language): string[][] {
  return [...text.matchAll(CAPITALISED)]
    .filter(({ index }) => !isDeniedAt(text, index))
    .map(({ 0: run, index }) => {
      const isContrasted = names.contrast.test(text.slice(index + run.length));
      return run.split(' ').slice(index === 0 && !isContrasted ? 1 : 0);
    });
}

/** Tests whether a word could be part of a name. */
function nameWordTest(
  vocabulary: string[],
  { termsOf, isStopWord, names }: Language,
): (word: string) => boolean {
  const known = new Set(vocabulary.flatMap(termsOf));
  return (word) =>
    !isStopWord(word) && !names.isNeverName(word) && !termsOf(word).some((term) => known.has(term));
}
