import type { Pack } from '../pack.ts';
import { choices, positionIn } from './choices.ts';
import { CONSENT } from './consent.ts';
import { dates } from './dates.ts';
import { ACTS } from './dialogue-acts.ts';
import { FRAMES } from './frames.ts';
import { numbers } from './numbers.ts';
import { PHRASES, TYPE_WORDS } from './phrases.ts';
import { REQUESTS } from './requests.ts';
import { times } from './times.ts';
import { WORDS } from './words.ts';

export const spanish: Pack = {
  code: 'es',
  words: WORDS,
  acts: ACTS,
  consent: CONSENT,
  frames: FRAMES,
  requests: REQUESTS,
  phrases: PHRASES,
  typeWords: TYPE_WORDS,
  page: 'página',
  conjunctions:
    'y luego|y después|y también|y además|luego|después(?! de)|también|además|y|pero antes|pero primero',
  positionIn,
  values: { choices, numbers, times, dates },
};
