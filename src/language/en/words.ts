import { stemmer } from 'stemmer';
import { defineWords, wordSet } from '../words.ts';

export const words = defineWords({
  expandContractions: (text) =>
    text
      .replace(/\b(?:can['’]?t|cannot)\b/g, 'can not')
      .replace(/\bwon['’]t\b/g, 'will not')
      .replace(/\b(do|does|did|is|are|was|were|would|should|could|have|has)n['’]?t\b/g, '$1 not'),
  stopWords: wordSet(`
    a about agent am an and any are as at be been but by can could d did do does for from had has
    have he hello help hey hi how i if in into is it its just like ll m may me might my need now of
    on or our please re s shall she should so some that the their them then there these they this to
    us user ve want was we were what when where which who will wish with would you your`),
  stem: stemmer,
});
