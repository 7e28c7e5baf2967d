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

export const french: Pack = {
  code: 'fr',
  words: WORDS,
  acts: ACTS,
  consent: CONSENT,
  frames: FRAMES,
  requests: REQUESTS,
  phrases: PHRASES,
  typeWords: TYPE_WORDS,
  page: 'page',
  conjunctions: 'et puis|et ensuite|et aussi|puis(?!-| je)|ensuite|et|mais d.abord',
  positionIn,
  values: { choices, numbers, times, dates },
};
