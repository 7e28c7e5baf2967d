import { english } from './en/index.ts';

export const {
  wordsOf,
  termsOf,
  isSameWording,
  normalize: plainWording,
  isStopWord: isFiller,
} = english;
