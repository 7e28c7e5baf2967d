/* A message may name a new list, or what to add to the old one and take from it. */
import type { Language } from '../../language/language.ts';
import { masked, plain, type TextRange } from '../../language/values/spans.ts';
import { isSame } from '../args.ts';

/** A list that the user gave before, and what a message says of it. Items go by their titles. */
export interface Amendment {
  text: string;
  held: string[];
  /** The list that a reader or a model took from the message. */
  named: string[];
  /** The items that stand in the text, in order. The reader passes over one that is refused. */
  found: (TextRange & { titles: string[] })[];
  /** An item that is added again is in the list twice. */
  mayRepeat?: boolean;
}

type Verb = 'add' | 'remove';

/** An item of the message, with what is to be done to it if the words say so. */
interface Change {
  title: string;
  verb?: Verb;
}

/** One list if the words are sure, and else both readings. None if they take every item away. */
export function listsMeant(amendment: Amendment, language: Language): string[][] {
  const { text, held, named } = amendment;
  const changes = changesIn(amendment, language);
  const verbs = verbsIn(language.wordsOf(text), language).map(({ verb }) => verb);
  const isHeld = (title: string): boolean => held.includes(title);

  // A model has worked out the whole list, or just what to add to it.
  if (!named.every((title) => changes.some((change) => change.title === title))) {
    const adds = !verbs.includes('remove') && (verbs.length > 0 || language.isAdding(text));
    return [adds && !named.some(isHeld) ? [...held, ...named] : named];
  }
  const stated = changes.filter(({ verb }) => verb);
  const isSure =
    stated.length === changes.length &&
    verbs.every((verb) => stated.some((change) => change.verb === verb)) &&
    !language.isNegated(withoutOpeningNo(text, language)) &&
    !language.isReplacing(text);
  if (isSure) return [applied(stated, amendment)].filter(({ length }) => length > 0);

  const hasNoVerb = verbs.length + stated.length === 0;
  const hasOldAndNew = named.some(isHeld) && !named.every(isHeld);
  if (hasNoVerb && hasOldAndNew && isOneList(amendment, language)) return [named];

  // With no verb, an item of the list may be named to go, and any other to come.
  const guessed = changes.map(({ title, verb }): Change => {
    const isAdded = !isHeld(title) || (verbs.join() === 'add' && named.includes(title));
    return { title, verb: verb ?? (isAdded ? 'add' : 'remove') };
  });
  const amended = [guessed, ...(hasNoVerb ? [] : [stated])]
    .map((each) => applied(each, amendment))
    .find(({ length }) => length > 0);
  return !amended || isSame(amended, named) ? [named] : [amended, named];
}

/** Whether the message has a word for adding or removing. */
export function hasVerb(amendment: Amendment, language: Language): boolean {
  return (
    verbsIn(language.wordsOf(amendment.text), language).length > 0 ||
    language.isAdding(amendment.text) ||
    changesIn(amendment, language).some(({ verb }) => verb)
  );
}

/** "Only apples" and "I want figs" can only be a list. "Drop the apples" may be about the old one. */
export function isNewList(amendment: Amendment, language: Language): boolean {
  const { text, held, found } = amendment;
  const { wordsOf, isStopWord, values } = language;
  const isFiller = (word: string): boolean =>
    isStopWord(word) || values.choices.fillers.has(plain(word));
  const isPlain =
    wordsOf(withoutOpeningNo(masked(text, found), language)).every(isFiller) &&
    isOneList(amendment, language);
  return isPlain || !changesIn(amendment, language).some(({ title }) => held.includes(title));
}

/** The "no" of "no, add figs" answers the confirmation, and denies nothing after it. */
function withoutOpeningNo(text: string, { isClearNo }: Language): string {
  return text.replace(/^[^,.!]+[,.!]/, (opening) => (isClearNo(opening) ? '' : opening));
}

function applied(changes: Change[], { held, mayRepeat }: Amendment): string[] {
  return changes.reduce((list, { title, verb }) => {
    if (verb === 'remove') return list.filter((each) => each !== title);
    return mayRepeat || !list.includes(title) ? [...list, title] : list;
  }, held);
}

function changesIn(amendment: Amendment, language: Language): Change[] {
  const { text, held, named, found } = amendment;
  const known = [...named, ...held];
  const changes: Change[] = [];
  let [verb, end]: [Verb | undefined, number] = [undefined, 0];
  for (const item of found) {
    const title = known.find((each) => item.titles.includes(each));
    if (title === undefined) continue;
    const gap = text.slice(end, item.start);
    // In "remove the pears, figs please", the verb is not for the figs.
    const goesOn: boolean = isLink(gap, language) && (verb === 'add' || held.includes(title));
    verb = verbBefore(gap, end === 0, language) ?? (goesOn ? verb : undefined);
    changes.push({ title, verb });
    end = item.end;
  }
  if (changes.every((change) => !change.verb) && isOneList(amendment, language)) {
    const last = verbAfter(text.slice(end), language);
    for (const change of changes) change.verb = last;
  }

  const rest = new Set(language.termsOf(masked(text, found)));
  const refused = [...new Set(known)].filter((title) => {
    const terms = language.termsOf(title);
    const isSaid = terms.length > 0 && terms.every((term) => rest.has(term));
    return isSaid && !changes.some((change) => change.title === title);
  });
  return [...changes, ...refused.map((title) => ({ title }))];
}

function verbsIn(words: string[], { requests }: Language): (TextRange & { verb: Verb })[] {
  return requests
    .mentionsIn(words)
    .flatMap(({ concept: { name }, start, end }) =>
      name === 'add' || name === 'remove' ? { verb: name, start, end } : [],
    );
}

/** "Remove the". Before the first item, "also" and "and" add too. */
function verbBefore(text: string, isFirst: boolean, language: Language): Verb | undefined {
  const words = language.wordsOf(text);
  const last = verbsIn(words, language).at(-1);
  if (last) return words.slice(last.end).every(language.isStopWord) ? last.verb : undefined;
  const adds = language.isAdding(text) || language.values.choices.and.includes(words.at(-1) ?? '');
  return isFirst && adds ? 'add' : undefined;
}

/** The "as well" of "figs as well", and a verb that comes last: "Feigen bitte entfernen". */
function verbAfter(text: string, language: Language): Verb | undefined {
  const words = language.wordsOf(text);
  const [first] = verbsIn(words, language);
  if (!first) return language.isAdding(text) ? 'add' : undefined;
  const endsClause = words.slice(first.end).every(language.isStopWord);
  return endsClause && words.slice(0, first.start).every(language.isStopWord)
    ? first.verb
    : undefined;
}

/** "Pears and the figs", but not "pears for figs". */
function isOneList({ text, found }: Amendment, language: Language): boolean {
  return found
    .slice(1)
    .every(({ start }, at) => isLink(text.slice(found[at]?.end, start), language));
}

function isLink(gap: string, { wordsOf, frames, values }: Language): boolean {
  const others = wordsOf(gap).filter((word) => !values.choices.and.includes(word));
  return /^[\p{L}\s,;&'’]*$/u.test(gap) && frames.withoutCopula(others).length === 0;
}
