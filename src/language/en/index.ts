import { defineConsent } from '../consent.ts';
import { defineDialogueActs } from '../dialogue-acts.ts';
import type { Language } from '../language.ts';
import { authored } from './authored.ts';
import { choices, positionIn } from './choices.ts';
import { CONSENT } from './consent.ts';
import { dates } from './dates.ts';
import { ACTS } from './dialogue-acts.ts';
import { facts } from './facts.ts';
import { frames, isAlone } from './frames.ts';
import { numbers } from './numbers.ts';
import { PHRASES, TYPE_WORDS } from './phrases.ts';
import { requests } from './requests.ts';
import { times } from './times.ts';
import { words } from './words.ts';

const acts = defineDialogueActs(ACTS, words);

/**
 * English also serves the locales that have no pack. That is why some of its patterns have words
 * of other languages, and why some look at the locale's `conventions.language`.
 */
export const english: Language = {
  code: 'en',
  ...words,
  ...acts,
  ...defineConsent(CONSENT, words, acts),
  phrases: PHRASES,
  typeWords: TYPE_WORDS,
  citePage: (source, page) => `${source}, page ${page}`,
  positionIn,
  clauseBreak:
    /((?:[,;.?!] ?)?\s(?:and then|and also|after that|then|also|and|but first)\s|[;.?!]\s)/i,
  unrelatedSentences: [
    'the river froze early that winter',
    'add two eggs and stir',
    'who wrote this symphony',
    'my printer needs a new driver',
    'quarterly profits fell again',
    'he scored in the last minute',
  ],
  values: { isAlone, choices, numbers, times, dates },
  frames,
  requests,
  facts,
  authored,
};
