/* How well free text suits an arg. It has no type to go by, only capitals and the words beside it. */
import type { Cue, Direction, Kind } from '../../language/frames.ts';
import type { Language } from '../../language/language.ts';
import type { Name } from '../../language/names.ts';
import type { ArgProfile } from './arg-profile.ts';
import {
  CUE,
  ENOUGH,
  EXPECTED,
  HINT,
  LABEL,
  statedWeight,
  type EvidenceContext,
} from './evidence.ts';
import type { Mention } from './mentions.ts';

/** The characters of an opening such as "No, sorry. ". */
const MOST_LEAD = 12;

/** How well the word before a name suits each kind: "in" a city, "at" a venue, "by" a person. */
const CUES: Partial<Record<Kind, [Cue | Direction, number][]>> = {
  city: [
    ['inPlace', CUE],
    ['end', HINT],
  ],
  place: [
    ['inPlace', EXPECTED],
    ['atVenue', EXPECTED],
    ['start', EXPECTED],
    ['end', EXPECTED],
  ],
  person: [
    ['byPerson', CUE],
    ['forPerson', HINT],
    ['atVenue', HINT],
    ['inPlace', -HINT],
  ],
  venue: [
    ['atVenue', CUE],
    ['inPlace', -HINT],
    ['byPerson', -HINT],
  ],
  name: [
    ['end', ENOUGH],
    ['atVenue', -HINT],
    ['inPlace', -HINT],
    ['byPerson', -HINT],
  ],
};

/** `all` has every mention of the message. */
export function weighName(
  mention: Mention,
  name: Name,
  arg: ArgProfile,
  all: Mention[],
  context: EvidenceContext,
): number {
  const { language, corrects, asked } = context;
  const stated = statedWeight(mention, arg, context);
  if (stated === undefined) return 0;
  if (mention.words.every(language.frames.isCategory) && hasCategory(mention))
    return arg.kind === 'category' && (arg.held === null || corrects) ? stated + CUE : 0;
  if (!name.isProper) return weighPlainWords(mention, arg, stated, all, context);

  const cued = stated + cueWeight(mention, arg, language);
  if (arg.isAsked) return cued + askedWeight(mention, arg, all, language);
  // While another arg is asked for, a word that only opens a later sentence replaces no name.
  const isStray = asked !== undefined && name.opensSentence && mention.start > MOST_LEAD;
  if (arg.held !== null && (!corrects || isStray)) return stated >= LABEL ? stated : 0;
  const doubt = mayBeNoName(name, mention, all, language) ? LABEL : 0;
  return cued + priorOf(mention, arg, context) - doubt;
}

/** Unknown words in lower case are a value if one was asked for, or if they end a clause such as "to ann". */
function weighPlainWords(
  mention: Mention,
  arg: ArgProfile,
  stated: number,
  all: Mention[],
  { language, corrects }: EvidenceContext,
): number {
  const { frames } = language;
  const { before, after } = mention;
  const cue = cueWeight(mention, arg, language);
  // The evidence only breaks ties among such words. Any proper name goes before them.
  const weight = ENOUGH + Math.max(0, stated + cue) / (4 * LABEL);
  if (arg.isAsked) return weight;

  const endsClause =
    (after.length < 2 && after.every(frames.isFiller)) ||
    [1, 2].some((length) => frames.hasCue('denied', after.slice(0, length)));
  const hasArticle = arg.kind !== 'person' && frames.withoutCopula(before).length < before.length;
  // "For rent" and "with cash" name no person.
  const [link = ''] = frames.withoutCopula(before).slice(-1);
  if (arg.kind === 'person' && frames.isNameLink(link) && !frames.directionOf(before)) return 0;
  // "To" comes before verbs too, so more must show that the message gives values.
  const givesValues =
    frames.hasCue('inPlace', before) ||
    (corrects ? before.length <= 4 : all.some(({ name }) => !name));
  const isOpen = arg.kind !== 'category' && (arg.held === null || corrects);
  // "A flat to rent" names no area, though "a train to leeds" names a destination.
  if (arg.kind !== 'person' && !arg.role && frames.directionOf(before) === 'end') return 0;
  return isOpen && cue >= HINT && endsClause && givesValues && !hasArticle ? weight : 0;
}

/** Of two names, one that stands alone is the answer, and one that suits another arg is left to it. */
function askedWeight(
  mention: Mention,
  arg: ArgProfile,
  all: Mention[],
  language: Language,
): number {
  if (!all.some((other) => other !== mention && other.name?.isProper)) return EXPECTED;
  if (mention.before.length + mention.after.length === 0) return CUE;
  const suitsOther = [...mention.fits.keys()].some(
    (other) => other !== arg && cueWeight(mention, other, language) > 0,
  );
  return suitsOther || mention.name?.opensSentence ? ENOUGH : EXPECTED;
}

/** A name with no word to place it is more often a person's or a thing's than a place's. */
function priorOf(
  mention: Mention,
  { kind, held }: ArgProfile,
  { corrects, own, language }: EvidenceContext,
): number {
  const { fits, words, after } = mention;
  const isNamed = kind === 'person' || kind === 'name';
  // "Nina Simone songs" names a person, and one word in that place may be a genre.
  const describes = after
    .slice(0, 1)
    .some((word) => own.has(language.stem(word)) && !language.isStopWord(word));
  if (describes && !corrects && hasCategory(mention))
    return kind === 'person' && words.length > 1 ? ENOUGH : 0;
  if (!corrects) return isNamed || fits.size === 1 ? ENOUGH : 0;
  return held === null ? 0 : isNamed || kind === 'venue' ? 1.5 * ENOUGH : ENOUGH;
}

/** Any word has a capital when it opens a sentence. It is a name only alone, or as in "Bob, not Ann". */
function mayBeNoName(
  { opensSentence }: Name,
  mention: Mention,
  all: Mention[],
  { frames }: Language,
): boolean {
  const isContrasted = all.some(({ before }) => frames.hasCue('denied', before));
  return opensSentence && !isContrasted && mention.after.length + all.length > 1;
}

function cueWeight(
  { before, after, fits }: Mention,
  arg: ArgProfile,
  { frames, stem }: Language,
): number {
  if (arg.kind === 'category') {
    // "Blues events" names a genre, but "Westlife songs" an artist.
    const mayBePerson = [...fits.keys()].some(({ kind }) => kind === 'person');
    return arg.described.includes(stem(after[0] ?? '')) && !mayBePerson ? HINT : 0;
  }
  const holds = (cue: Cue | Direction): boolean =>
    cue === 'start' || cue === 'end'
      ? frames.directionOf(before) === cue
      : frames.hasCue(cue, before);
  return (arg.kind && CUES[arg.kind]?.find(([cue]) => holds(cue))?.[1]) ?? 0;
}

function hasCategory({ fits }: Mention): boolean {
  return [...fits.keys()].some(({ kind }) => kind === 'category');
}
