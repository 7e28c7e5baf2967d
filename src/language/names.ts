/* Finds free-text values in a sentence: the words that neither the language nor the bot explains. */
import type { Language } from './language.ts';
import type { TextRange } from './values/spans.ts';

export interface TaggedToken extends TextRange {
  text: string;
  /** `own`: the bot's author uses it for this task. `content`: nothing explains it. */
  kind: 'filler' | 'qualifier' | 'own' | 'content';
  isCapitalised: boolean;
  /** What stands between it and the token before. */
  gap: string;
}

/** A run of words that could be a free-text value. */
export interface Name extends TextRange {
  /** Its capitals mark it as a name. */
  isProper: boolean;
  /** It is one word, which would have a capital anyway. */
  opensSentence: boolean;
}

const TOKEN =
  /[\p{L}\p{M}\p{N}]+(?:(?:['’/:+&-]|\.(?!\p{Lu})|(?<=\p{Lu})\.)[\p{L}\p{M}\p{N}]+)*['’]?|&/gu;
/** "Dr.", "St." and an initial end no sentence. */
const ABBREVIATION = /^(?:\p{Lu}|Dr|Mr|Mrs|Ms|St|Mt|Ft|Jr|Sr|Sra|Prof|Mme|Vs)$/u;
const MOST_WORDS_IN_A_NAME = 10;

/** `own` has the stems of the bot's words for this task. */
export function tokensOf(
  text: string,
  own: Set<string>,
  { wordsOf, stem, frames }: Language,
): TaggedToken[] {
  let end = 0;
  return [...text.matchAll(TOKEN)].map(({ 0: written, index: start }) => {
    const words = wordsOf(written);
    const rest = words.filter((word) => !frames.isFiller(word));
    const gap = text.slice(end, start);
    end = start + written.length;
    const kind =
      rest.length === 0
        ? 'filler'
        : rest.every(frames.isQualifier)
          ? 'qualifier'
          : rest.every((word) => own.has(stem(word)) || frames.kindsOf([word]).length > 0)
            ? 'own'
            : 'content';
    return { start, end, text: written, kind, gap, isCapitalised: /^\p{Lu}/u.test(written) };
  });
}

/** Whether the whole text is written as a name: "Anchor & Hope", "Mary-Jane van der Berg". */
export function isTitleCase(text: string, language: Language): boolean {
  const tokens = tokensOf(text, new Set(), language);
  // A name may start with "de" or "van", but not with "of".
  const isLink = ({ text: word, gap, kind }: TaggedToken, at: number): boolean =>
    /^\d/.test(word) ||
    ((at === 0 ? kind === 'content' : gap === ' ') &&
      at < tokens.length - 1 &&
      language.frames.isNameLink(word));
  return (
    tokens.length <= MOST_WORDS_IN_A_NAME &&
    tokens.some(({ isCapitalised }) => isCapitalised) &&
    tokens.every((token, at) => token.isCapitalised || isLink(token, at))
  );
}

/** The names among the tokens, in order. */
export function namesAmong(tokens: TaggedToken[], language: Language): Name[] {
  const names: Name[] = [];
  for (let at = 0; at < tokens.length;) {
    const proper = properRunAt(tokens, at, language);
    const run = proper.length > 0 ? proper : plainRunAt(tokens, at, language);
    const isProper = proper.length > 0 && !mayBeNoun(tokens, at, proper.length, language);
    const [first, last] = [run[0], run.at(-1)];
    const opensSentence = run.length === 1 && (at === 0 || /[.!?]/.test(first?.gap ?? ''));
    if (first && last) names.push({ start: first.start, end: last.end, isProper, opensSentence });
    at += Math.max(1, run.length);
  }
  return names;
}

/** Where every noun has a capital, it marks a name only straight after a word such as "an" or "nach". */
function mayBeNoun(tokens: TaggedToken[], at: number, length: number, language: Language): boolean {
  const { frames, requests, wordsOf } = language;
  if (requests.capitalisesOnlyNames) return false;
  const before = tokens.slice(Math.max(0, at - 4), at).flatMap(({ text }) => wordsOf(text));
  const last = before.slice(-1);
  const isIntroduced =
    frames.directionOf(last) !== undefined ||
    frames.ownerOf(before) !== undefined ||
    (['inPlace', 'atVenue', 'forPerson'] as const).some((cue) => frames.hasCue(cue, last));
  const hasArticle = last.length > 0 && frames.withoutCopula(last).length === 0;
  return !isIntroduced && (length === 1 || hasArticle);
}

/** Capitalised words, with the small words and numbers between them, and a house number before. */
function properRunAt(tokens: TaggedToken[], from: number, language: Language): TaggedToken[] {
  const { frames, wordsOf } = language;
  const isMarked = (at: number): boolean => {
    const token = tokens[at];
    if (!token?.isCapitalised || wordsOf(token.text)[0] === 'i') return false;
    // A capital that opens a sentence or a clause marks nothing, unless the word is unknown.
    return token.kind === 'content' || !(at === 0 || opensClause(tokens, at));
  };
  const isNumber = (at: number): boolean => /^\d/.test(tokens[at]?.text ?? '');
  const follows = (at: number): boolean =>
    /^(?: | - |: | # ?)$/.test(tokens[at]?.gap ?? '') || followsAbbreviation(tokens, at);
  const isContent = (at: number): boolean => tokens[at]?.kind === 'content';
  const isLink = (at: number): boolean => follows(at) && frames.isCloseLink(tokens[at]?.text ?? '');

  const street = isNumber(from) ? streetLengthAt(tokens, from, language) : 0;
  const hasHouseNumber =
    isNumber(from) &&
    follows(from + 1) &&
    isMarked(from + 1) &&
    follows(from + 2) &&
    isMarked(from + 2);
  if (!isMarked(from) && !hasHouseNumber && street === 0) return [];
  let end = from + Math.max(1, street);
  while (end - from < MOST_WORDS_IN_A_NAME) {
    let next = end;
    while (next < end + 2 && isLink(next)) next += 1;
    const isListed =
      next === end &&
      /^, ?$/.test(tokens[next]?.gap ?? '') &&
      isContent(next) &&
      isContent(end - 1);
    const goesOn =
      (isMarked(next) && (follows(next) || isListed)) ||
      (next === end && follows(next) && isNumber(next) && tokens[next + 1]?.kind !== 'own');
    if (!goesOn) break;
    end = next + 1;
  }
  const run = tokens.slice(from, end);
  const isName =
    run.some(({ kind, text }) => kind === 'content' && !/^\d/.test(text)) || run.length > 1;
  return isName ? run : [];
}

/** The tokens in "401 sherwood drive", or 0. */
function streetLengthAt(
  tokens: TaggedToken[],
  from: number,
  { frames, wordsOf }: Language,
): number {
  const words = tokens.slice(from + 1, from + 5);
  const last = words.findIndex(
    ({ text }, at) => at > 0 && frames.hasSuffix('street', wordsOf(text)),
  );
  return last > 0 &&
    words.slice(0, last).every(({ kind, isCapitalised }) => kind !== 'filler' || isCapitalised)
    ? last + 2
    : 0;
}

/** Unknown words, with a qualifier that stands before them: "new york". */
function plainRunAt(tokens: TaggedToken[], from: number, { isNegated }: Language): TaggedToken[] {
  const rest = tokens.slice(from, from + MOST_WORDS_IN_A_NAME);
  const isPlain = ({ kind, gap, text, isCapitalised }: TaggedToken, at: number): boolean =>
    at === 0
      ? kind === 'content' || (kind === 'qualifier' && !isNegated(text))
      : kind === 'content' && gap === ' ' && !isCapitalised;
  const length = rest.findIndex((token, at) => !isPlain(token, at));
  const run = length < 0 ? rest : rest.slice(0, length);
  return run.some(({ kind }) => kind === 'content') ? run : [];
}

function opensClause(tokens: TaggedToken[], at: number): boolean {
  return /[,.!?;]/.test(tokens[at]?.gap ?? '') && !followsAbbreviation(tokens, at);
}

function followsAbbreviation(tokens: TaggedToken[], at: number): boolean {
  return tokens[at]?.gap === '. ' && ABBREVIATION.test(tokens[at - 1]?.text ?? '');
}
