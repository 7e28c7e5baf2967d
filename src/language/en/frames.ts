// The words that users put around a value or a name.
import type { NameGrammar } from '../language.ts';
import { NEARBY, outside, type TextRange } from '../values/spans.ts';
import { wordSet } from '../words.ts';
import { words } from './words.ts';

const { wordsOf } = words;

export function isAlone(text: string, span: TextRange): boolean {
  if (text.length - (span.end - span.start) > NEARBY) return false;
  return /^(?:[\s,.!?。]|please|thanks|thank you)*$/i.test(outside(text, span));
}

export function isBare(text: string, span: TextRange): boolean {
  return /^[\s.,!]*(?:please|thanks)?[\s.!]*$/i.test(outside(text, span));
}

export function labelsOf(text: string, { start, end }: TextRange): string[] {
  const before = wordsOf(text.slice(0, start).slice(-40)).filter(
    (word) => !/^(?:my|the|is|be)$/.test(word),
  );
  const after = wordsOf(text.slice(end, end + 40))
    .slice(0, 1)
    .filter((word) => !/^(?:to|from|in|on)$/.test(word));
  // In "change adults to 3", the label is the word before "to".
  const endsPhrase = /^\s*(?:$|[,.]|and\b|to\b|from\b)/.test(text.slice(end, end + 8));
  return [...before.slice(before.at(-1) === 'to' && endsPhrase ? -2 : -1), ...after];
}

const NAME_LABELS = wordSet(
  'name who whom recipient payee person customer city town country destination',
);
const NEVER_NAMES = wordSet(`
  i no not yes ok okay actually sorry wait make change instead me myself someone somebody
  monday tuesday wednesday thursday friday saturday sunday`);
const BEFORE_NAME =
  /^(?:(?:no|oh|sorry|actually|wait|well|i meant|it['’]?s|it is|i['’]m|i am|my name is|(?:send|make|change) it|to|for)\b[\s,]*)+/i;
const AFTER_NAME = /(?:[\s,.!]|\b(?:please|instead)\b){1,20}$/i;
const DECLINES = /^(?:i|not|no idea|no one|nobody|dunno|go back)(?: |$)|\bdo not\b/;

export const names: NameGrammar = {
  isNameLabel: (word) => NAME_LABELS.has(word),
  asksForName: (word) => word === 'who' || word === 'whom',
  isNeverName: (word) => NEVER_NAMES.has(word),
  withoutFrame: (text) => text.replace(BEFORE_NAME, '').replace(AFTER_NAME, ''),
  isNonAnswer: (answer) =>
    /\b(?:to|for)\b/.test(answer) || DECLINES.test(wordsOf(answer).join(' ')),
  likelyName:
    /\b(?:to|for|meant|pay)\s+(?:my\s+)?([\p{L}'’-]+(?: [\p{L}'’-]+)??)(?:\s+(?:please|instead))?\s*(?:[,.!]|$)/iu,
  contrast: /^,? (?:not|instead of|rather than) \p{Lu}/u,
};
