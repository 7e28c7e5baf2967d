import type { Language } from '../language.ts';
import { positionIn } from './choices.ts';
import { dialogueActs } from './dialogue-acts.ts';
import { describeType, PHRASES } from './phrases.ts';
import { words } from './words.ts';

export const english: Language = {
  ...words,
  ...dialogueActs,
  phrases: PHRASES,
  describeType,
  positionIn,
};
