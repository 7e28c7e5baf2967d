import { folded } from '../values/spans.ts';

const CARDINALS = 'one two three four five six seven eight nine ten'.split(' ');
const ORDINALS = 'first second third fourth fifth sixth seventh eighth ninth tenth'.split(' ');
const LONGEST = 80;

const LEAD =
  /^(?:(?:ok|okay|yes|um|please|just|i'll|i'd|i|let's|will|would|like|want|take|choose|pick|go|with|for(?= )|give me|the|option|number|choice|button|no\.(?= ?\d)) ?|[#(, ])*/;
const TRAIL = /^(?:[ ,.!)。]|one|option|choice|button|please|thanks|thank you)*$/;
const PLACE = /^(?:(?:second|next)[ -](?:to[ -])?last|\d+(?:st|nd|rd|th)?|[a-z]+)/;

/** The zero-based choice that a whole message, such as "the second one", makes among buttons. */
export function positionIn(text: string, count: number): number | undefined {
  if (text.length > LONGEST) return undefined;
  const rest = folded(text).trim().toLowerCase().replace(LEAD, '');
  const [place = ''] = PLACE.exec(rest) ?? [];
  // "The one" points at nothing.
  if (!TRAIL.test(rest.slice(place.length)) || /\bthe one\b/i.test(text)) return undefined;
  const index = indexOf(place, count);
  return index >= 0 && index < count ? index : undefined;
}

function indexOf(place: string, count: number): number {
  if (/^\d/.test(place)) return Number.parseInt(place, 10) - 1;
  if (place === 'last') return count - 1;
  if (place.endsWith('last') && /^(?:second|next)/.test(place)) return count - 2;
  if (count === 2 && (place === 'former' || place === 'latter')) return place === 'former' ? 0 : 1;
  return Math.max(CARDINALS.indexOf(place), ORDINALS.indexOf(place));
}
