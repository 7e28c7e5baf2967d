import { english } from '../en/index.ts';
import type { Language } from '../language.ts';
import { choices, positionIn } from './choices.ts';
import { dates } from './dates.ts';
import { numbers } from './numbers.ts';
import { times } from './times.ts';

export const german: Language = {
  ...english,
  code: 'de',
  positionIn,
  values: { ...english.values, choices, numbers, times, dates },
};
