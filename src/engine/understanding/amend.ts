import type { Language } from '../../language/language.ts';
import { masked, type TextRange } from '../../language/values/spans.ts';

/** A list that the user gave before, and what a message says of it. Items go by their titles. */
export interface Amendment {
  text: string;
  held: string[];
  /** The list that a reader or a model took from the message. */
  named: string[];
  /** The items that stand in the text, in order. The reader passes over one that is refused. */
  found: (TextRange & { titles: string[] })[];
}

/**
 * A message may name a new list, or what to add to the old one and take from it. Both readings are
 * kept, unless it says which. None is left if it takes every item away.
 */
export function listsMeant(amendment: Amendment, language: Language): string[][] {
  const { text, held, named, found } = amendment;
  const isSaid = saidIn(amendment, language);
  const { adds, removes } = verbsIn(text, language);
  const [old, fresh] = [held.filter(isSaid), named.filter((title) => !held.includes(title))];
  // A model has worked out the whole list, or just what to add to it.
  if (!named.every(isSaid))
    return [adds && !removes && fresh.length === named.length ? [...held, ...named] : named];
  if (!adds && !removes && old.length > 0 && fresh.length > 0 && isOneList(amendment, language))
    return [named];

  const [removed, added] = [adds && !removes ? [] : old, removes && !adds ? [] : fresh];
  const amended = [...held.filter((title) => !removed.includes(title)), ...added];
  if (amended.length === 0)
    return removes && held.every((each) => named.includes(each)) ? [] : [named];

  const isSure =
    (adds && removes ? old.length > 0 && fresh.length > 0 : adds || removes) &&
    [...old, ...fresh].every((title) => found.some(({ titles }) => titles.includes(title))) &&
    hasOnlyVerbs(masked(text, found), language);
  return isSure || amended.join('\n') === named.join('\n') ? [amended] : [amended, named];
}

/** Whether the message has a word for adding or removing, or an item of the old list among other words. */
export function mayAmend(amendment: Amendment, language: Language): boolean {
  const { text, held, found } = amendment;
  const { adds, removes } = verbsIn(text, language);
  const isBare = language.wordsOf(masked(text, found)).every((word) => isAnd(word, language));
  return adds || removes || (!isBare && held.some(saidIn(amendment, language)));
}

function saidIn({ text, found }: Amendment, { termsOf }: Language): (title: string) => boolean {
  const terms = new Set(termsOf(text));
  const titles = new Set(found.flatMap((each) => each.titles));
  return (title) => {
    const own = termsOf(title);
    return titles.has(title) || (own.length > 0 && own.every((term) => terms.has(term)));
  };
}

function verbsIn(text: string, language: Language): { adds: boolean; removes: boolean } {
  const { requests, isAdding, wordsOf } = language;
  const actions = requests.conceptsOf(text, 'action');
  const removes = actions.includes('remove');
  // The "also" of "also remove the figs" adds no item.
  const goesOn = !removes && (isAdding(text) || isAnd(wordsOf(text)[0] ?? '', language));
  return { adds: actions.includes('add') || goesOn, removes };
}

/** "Make it pears and figs", but not "swap the pears for figs". */
function isOneList({ text, found }: Amendment, language: Language): boolean {
  const gaps = found.slice(1).map(({ start }, at) => text.slice(found[at]?.end, start));
  return gaps.length > 0 && gaps.flatMap(language.wordsOf).every((word) => isAnd(word, language));
}

/** Whether the words say no more than "please add", "remove" or "as well". */
function hasOnlyVerbs(text: string, language: Language): boolean {
  const { requests, wordsOf, isStopWord, isAdding, isNegated } = language;
  const words = wordsOf(text);
  const verbs = requests
    .mentionsIn(words)
    .filter(({ concept }) => concept.name === 'add' || concept.name === 'remove');
  const isKnown = (word: string, at: number): boolean =>
    isStopWord(word) ||
    isAnd(word, language) ||
    verbs.some(({ start, end }) => start <= at && at < end) ||
    isAdding(word) ||
    (isStopWord(words[at - 1] ?? '') && isAdding(words.slice(at - 1, at + 1).join(' ')));
  return !isNegated(text) && words.every(isKnown);
}

function isAnd(word: string, { values }: Language): boolean {
  return values.choices.and.includes(word);
}
