import type { ChoiceGrammar } from '../values/grammar.ts';
import { after, before, folded } from '../values/spans.ts';

const REFUSED_BEFORE =
  /(?:\b(?:not|no|never|neither|nor|without|except|dont|cannot|instead of|rather than|other than|anything but|nicht|keine?n?|pas)\b|n't|不要|不是)(?:(?!\b(?:but|just|instead|rather|i)\b)[^,.;:!?—，。-])*$/i;
const REFUSED_AFTER = /^ (?:is not|isn't|is wrong|won't|doesn't)/i;

export const choices: ChoiceGrammar = {
  isRefused: (text, span) =>
    REFUSED_BEFORE.test(before(text, span)) || REFUSED_AFTER.test(after(text, span)),
  isFunctionWord: (word) => /^(?:a|i|s|m|t|d|in|or|on|us|me|it)$/.test(word),
  // A stemmer would go too far: "checking" is not "check".
  singular: (word) =>
    word.length <= 3
      ? word
      : word
          .replace(/(?<!s)s$/, '')
          .replace(/ie$/, 'y')
          .replace(/(?<=ss|x|ch|sh)e$/, ''),
};

const CARDINALS = 'one two three four five six seven eight nine ten'.split(' ');
const ORDINALS = 'first second third fourth fifth sixth seventh eighth ninth tenth'.split(' ');
const MAX_LENGTH = 80;

const BEFORE_POSITION =
  /^(?:(?:ok|okay|yes|um|please|just|i'll|i'd|i|let's|will|would|like|want|take|choose|pick|go|with|for(?= )|give me|the|option|number|choice|button|no\.(?= ?\d)) ?|[#(, ])*/;
const AFTER_POSITION = /^(?:[ ,.!)。]|one|option|choice|button|please|thanks|thank you)*$/;
const POSITION = /^(?:(?:second|next)[ -](?:to[ -])?last|\d+(?:st|nd|rd|th)?|[a-z]+)/;

export function positionIn(text: string, count: number): number | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const rest = folded(text).trim().toLowerCase().replace(BEFORE_POSITION, '');
  const [position = ''] = POSITION.exec(rest) ?? [];
  // "The one" is a pronoun, not the first choice.
  if (!AFTER_POSITION.test(rest.slice(position.length)) || /\bthe one\b/i.test(text))
    return undefined;
  const index = indexOf(position, count);
  return index >= 0 && index < count ? index : undefined;
}

function indexOf(position: string, count: number): number {
  if (/^\d/.test(position)) return Number.parseInt(position, 10) - 1;
  if (position === 'last') return count - 1;
  if (position.endsWith('last') && /^(?:second|next)/.test(position)) return count - 2;
  if (count === 2 && (position === 'former' || position === 'latter'))
    return position === 'former' ? 0 : 1;
  return Math.max(CARDINALS.indexOf(position), ORDINALS.indexOf(position));
}
