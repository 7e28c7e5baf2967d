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

export const german: Pack = {
  code: 'de',
  words: WORDS,
  acts: ACTS,
  consent: CONSENT,
  frames: FRAMES,
  requests: REQUESTS,
  phrases: PHRASES,
  typeWords: TYPE_WORDS,
  capitalisesNouns: true,
  page: 'Seite',
  conjunctions: 'und dann|und danach|und auch|und außerdem|danach|außerdem|dann|und|aber zuerst',
  positionIn,
  values: { choices, numbers, times, dates },
};
