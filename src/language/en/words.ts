import { stemmer } from 'stemmer';
import { defineWords, wordSet, type WordRules } from '../words.ts';

const STOP_WORDS = `
  a about am an and any are as at be been but by can could d did do does for from had has have he
  hello hey hi how i if in into is it its just like ll m may me might my need now of on or our
  please re s shall she should so some that the their them then there these they this to us ve
  want was we were what when where which who will with would you your`;

/** Stored indexes hold search terms. If those change, raise `CHUNKING_VERSION` in knowledge/. */
export const WORDS: WordRules = {
  expandContractions: (text) =>
    text
      .replace(/\b(?:can['’]?t|cannot)\b/g, 'can not')
      .replace(/\bwon['’]t\b/g, 'will not')
      .replace(/\b(do|does|did|is|are|was|were|would|should|could|have|has)n['’]?t\b/g, '$1 not'),
  // The last four say nothing in a request, but may be the topic of a document.
  stopWords: wordSet(`${STOP_WORDS} agent user help wish`),
  searchStopWords: wordSet(`${STOP_WORDS}
    also anyone her him his many much such than those whom whose why tell
    的 了 是 在 吗 呢 和 我 你 你们 什么 哪 哪个 哪些 哪里 谁 多少 怎么 如何 可以 请问
    の は が を に で と か です ます`),
  completesQuestionWord: (word, previous) =>
    previous === 'how' && /^(?:long|often|far|soon)$/.test(word),
  stem: stemmer,
};

export const words = defineWords(WORDS);
