/* The words that people put around a value, and what they say about it. */
import { NEARBY, outside, type TextRange } from './values/spans.ts';
import { phrasePattern, wordSet, type Words } from './words.ts';

/** What an arg holds, judged by its author's words. Where several fit, the first counts. */
const KINDS = [
  'prose',
  'code',
  'city',
  'place',
  'category',
  'person',
  'venue',
  'name',
  'headcount',
  'money',
] as const;
export type Kind = (typeof KINDS)[number];

/** The part that a value plays. A departure starts a journey, but ends a stay. */
const ROLES = ['start', 'end', 'departure', 'arrival'] as const;
export type Role = (typeof ROLES)[number];
export type Direction = 'start' | 'end';

/** What the words beside a value suggest. */
export type Cue =
  'inPlace' | 'atVenue' | 'forPerson' | 'byPerson' | 'with' | 'without' | 'denied' | 'changedTo';
type Suffix = 'people' | 'measure' | 'street' | 'rejected';

/** The first five have single words. Each other string is a list for `phrasePattern`. */
export interface FrameRules {
  /** Words that are no value, and change none: "i", "would", "like", "please". Not "half" or "not". */
  filler: string;
  /** Fillers that can give a value another sense, as in "50 was a mistake". */
  telling: string;
  /** Common words that are no value, but may bear on one: "more", "before", "cheap". */
  qualifiers: string;
  /** Words in lower case that can stand inside a name: "of", "van", "and". */
  nameLinks: string;
  /** Well-known kinds of music, film, food and sport, which are no person's or place's name. */
  categories?: string;

  courtesy: string;
  /** What an answer opens with before its value: "hi", "my name is", "i would like", "from". */
  leadIn: string;
  /** What it closes with: "please", "is fine". */
  closing: string;
  /** What stands between a label and its value: "the", "is called". */
  copula: string;
  /** The start of "my PIN is 4321", where a value is said to be something's. It captures that thing. */
  possession: string;

  /** Words in an arg's name, description or question. */
  kinds: Record<Kind, string>;
  /** Words in an arg's name, or in the clause before a value. */
  roles: Record<Role, string>;
  /** The same for words that count only just before a value: "from", "to". */
  directions: Record<Direction, string>;
  /** Words just before a value. */
  cues: Record<Cue, string>;
  /** Words just after a number. `street` ends an address, and `rejected` is for any value. */
  suffixes: Record<Suffix, string>;
  /** A number that is added to the old one, or taken from it. "#" stands for the number. */
  adjustments: Record<'more' | 'fewer', string>;
}

/** Each function but the first two takes words as `wordsOf` gives them. */
export interface Frames {
  /** Nothing but punctuation and courtesies stands beside the span. */
  isAlone: (text: string, span: TextRange) => boolean;
  /** The part of an answer that is left without its lead-in and closing. It may be empty. */
  coreOf: (text: string) => TextRange;
  isFiller: (word: string) => boolean;
  isTelling: (word: string) => boolean;
  isQualifier: (word: string) => boolean;
  isNameLink: (word: string) => boolean;
  /** A link such as "of". "In" and "to" more often say what the next name is for. */
  isCloseLink: (word: string) => boolean;
  isCategory: (word: string) => boolean;
  kindsOf: (words: string[]) => Kind[];
  /** The role that the last such word gives. */
  roleOf: (words: string[]) => Role | undefined;
  /** By the preposition at their end. The "to" of "change it to" gives none. */
  directionOf: (before: string[]) => Direction | undefined;
  hasCue: (cue: Cue, before: string[]) => boolean;
  hasSuffix: (suffix: Suffix, after: string[]) => boolean;
  /** The words before a value, without the copula at their end. */
  withoutCopula: (before: string[]) => string[];
  /** "PIN", from the words before the value in "my PIN is 4321". */
  ownerOf: (before: string[]) => string | undefined;
  /** 1 for "two more", and -1 for "take one off". */
  adjustmentOf: (before: string[], after: string[]) => 1 | -1 | undefined;
}

const WORD = /[\p{L}\p{M}\p{N}]+(?:['’]\p{L}+)*/gu;
const MOST_WORDS_IN_A_FRAME = 14;
const PLACING_CUES = ['inPlace', 'atVenue', 'forPerson', 'byPerson'] as const;

export function defineFrames(rules: FrameRules, { wordsOf }: Words): Frames {
  const among = (list = ''): ((word: string) => boolean) => {
    const words = wordSet(list);
    return (word) => words.has(word);
  };
  const isNameLink = among(rules.nameLinks);
  const repeated = (list: string): RegExp =>
    new RegExp(`^(?:${phrasePattern(list).source} )*$`, 'u');
  const [courtesies, leadIns, closings] = [
    repeated(rules.courtesy),
    repeated(rules.leadIn),
    repeated(rules.closing),
  ];
  const isAll = (pattern: RegExp, text: string): boolean =>
    pattern.test(
      wordsOf(text)
        .map((word) => `${word} `)
        .join(''),
    );
  const copula = new RegExp(`(?:(?:^| )${phrasePattern(rules.copula).source})+$`, 'u');
  const possession = phrasePattern(rules.possession, 'end');
  const kinds = testOf(rules.kinds);
  const prepositions = testOf(rules.directions, 'end');
  const adjustments = testOf(rules.adjustments);
  const roles = ROLES.map((role) => ({ role, pattern: phrasePattern(rules.roles[role], 'all') }));
  const withoutCopula = (before: string[]): string[] =>
    before.join(' ').replace(copula, '').split(' ').filter(Boolean);
  const cues = testOf(rules.cues, 'end');

  return {
    isAlone: (text, span) =>
      text.length - (span.end - span.start) <= NEARBY &&
      /^[\p{L}\s,.!?¡。]*$/u.test(outside(text, span)) &&
      isAll(courtesies, outside(text, span)),
    coreOf(text) {
      const words = [...text.matchAll(WORD)].map(({ 0: word, index }) => ({
        start: index,
        end: index + word.length,
      }));
      const lead = words
        .slice(0, MOST_WORDS_IN_A_FRAME)
        .findLast(
          ({ end }) =>
            /^(?:[,!:]|\.?(?:\s|$))/.test(text.slice(end, end + 2)) &&
            isAll(leadIns, text.slice(0, end)),
        );
      const start = text.length - text.slice(lead?.end).replace(/^[\s,.!:]+/, '').length;
      const closing = words
        .slice(-MOST_WORDS_IN_A_FRAME)
        .find(
          (word) =>
            word.start > start &&
            /[\s,]/.test(text.charAt(word.start - 1)) &&
            isAll(closings, text.slice(word.start)),
        );
      let end = closing?.start ?? text.length;
      while (end > start && /[\s,.!?]/.test(text.charAt(end - 1))) end -= 1;
      return { start, end };
    },
    isFiller: among(rules.filler),
    isTelling: among(rules.telling),
    isQualifier: among(rules.qualifiers),
    isNameLink,
    isCloseLink: (word) =>
      isNameLink(word) && !PLACING_CUES.some((cue) => cues(cue, wordsOf(word))),
    isCategory: among(rules.categories),
    kindsOf: (words) => KINDS.filter((kind) => kinds(kind, words)),
    roleOf: (words) =>
      roles
        .flatMap(({ role, pattern }) =>
          [...words.join(' ').matchAll(pattern)].map(({ index }) => ({ role, index })),
        )
        .sort((one, other) => other.index - one.index)[0]?.role,
    directionOf: (before) =>
      cues('changedTo', withoutCopula(before))
        ? undefined
        : (['start', 'end'] as const).find((role) => prepositions(role, withoutCopula(before))),
    hasCue: (cue, before) => cues(cue, before) || cues(cue, withoutCopula(before)),
    hasSuffix: testOf(rules.suffixes, 'start'),
    withoutCopula,
    ownerOf: (before) => possession.exec(before.join(' '))?.slice(1).find(Boolean),
    adjustmentOf(before, after) {
      const words = [...before, '#', ...after];
      return adjustments('more', words) ? 1 : adjustments('fewer', words) ? -1 : undefined;
    },
  };
}

function testOf<Name extends string>(
  lists: Record<Name, string>,
  at?: 'start' | 'end',
): (name: Name, words: string[]) => boolean {
  const patterns = new Map<string, RegExp>(
    Object.entries<string>(lists).map(([name, list]) => [name, phrasePattern(list, at)]),
  );
  return (name, words) => patterns.get(name)?.test(words.join(' ')) === true;
}
