import { expect, test } from 'vitest';
import { english } from '../../src/language/en/index.ts';
import type { Language } from '../../src/language/language.ts';
import { languageOf } from '../../src/language/packs.ts';
import { loadReader } from '../../src/language/reader.ts';
import { matcherOf } from '../../src/language/similarity.ts';
import { defineWords, wordSet } from '../../src/language/words.ts';

test.each(['en', 'en-GB', 'it-CH', 'zh-Hant-TW'])('a reader for %s has English', async (locale) => {
  expect(languageOf(locale)).toBe(english);
  expect((await loadReader([], { locale, now: 0 })).language).toBe(english);
});

test('search terms keep the words that are stop words only in a request', () => {
  const text = "How long can't a user's agent help with refunds?";
  expect(english.termsOf(text)).toEqual(['long', 'not', 'refund']);
  expect(english.searchTermsOf(text)).toEqual(['not', 'user', 'agent', 'help', 'refund']);
});

/** English, but with other stop words and no stemming. */
const other: Language = {
  ...english,
  ...defineWords({
    expandContractions: (text) => text,
    stopWords: wordSet('ann'),
    searchStopWords: wordSet('ann'),
    completesQuestionWord: () => false,
    stem: (word) => word,
  }),
  code: 'xx',
};

test('a matcher that was made for one language is not used for another', () => {
  const groups = [['runs']];
  const [stemmed = 0] = matcherOf(groups, english).scores('run');
  expect(stemmed).toBeGreaterThan(0.5);
  expect(matcherOf(groups, other).scores('run')).toEqual([0]);
});
