/* How well a mention suits an arg, by the words beside it and by what the bot expects. */
import type { Cue, Direction, Kind } from '../../language/frames.ts';
import type { Language } from '../../language/language.ts';
import type { Name } from '../../language/names.ts';
import { directionFor, type ArgProfile } from './arg-profile.ts';
import type { Mention } from './mentions.ts';

export interface EvidenceContext {
  language: Language;
  /** The stems of the bot's words for this task. */
  own: Set<string>;
  /** The message is likely to replace values that were given before. */
  corrects: boolean;
  /** The arg of the open question. */
  asked?: ArgProfile;
  isStay: boolean;
}

// The weight of each kind of evidence. A mention needs `ENOUGH` to be taken for an arg.
const LABEL = 6;
const CUE = 3;
const EXPECTED = 2.5;
const HINT = 2;
export const ENOUGH = 1;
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
export function weigh(
  mention: Mention,
  arg: ArgProfile,
  all: Mention[],
  context: EvidenceContext,
): number {
  const role = mention.fits.size > 1 && arg.role ? roleOf(mention, context) : undefined;
  const label = labelWeight(mention, arg, context.language);
  if (role && role !== arg.role && label < LABEL) return 0;
  const stated = label + (role && role === arg.role ? CUE : 0);

  if (!mention.name) return weighValue(mention, arg, stated, all, context);
  if (mention.words.every(context.language.frames.isCategory) && hasCategory(mention))
    return arg.kind === 'category' && (arg.held === null || context.corrects) ? stated + CUE : 0;
  if (!mention.name.isProper) return weighPlainWords(mention, arg, stated, all, context);
  const cued = stated + cueWeight(mention, arg, context.language);
  if (arg.isAsked) return cued + askedWeight(mention, arg, all, context.language);
  // While another arg is asked for, a word that only stands in a later sentence replaces no name.
  const isStray =
    context.asked !== undefined && mention.name.opensSentence && mention.start > MOST_LEAD;
  if (arg.held !== null && (!context.corrects || isStray)) return stated >= LABEL ? stated : 0;
  return (
    cued +
    priorOf(mention, arg, context) -
    (mayBeNoName(mention.name, mention, all, context.language) ? LABEL : 0)
  );
}

function offersChoices({ hasChoices, schema }: ArgProfile): boolean {
  return hasChoices ?? schema.enum !== undefined;
}

function hasCategory({ fits }: Mention): boolean {
  return [...fits.keys()].some(({ kind }) => kind === 'category');
}

function weighValue(
  mention: Mention,
  arg: ArgProfile,
  stated: number,
  all: Mention[],
  context: EvidenceContext,
): number {
  const isExpected = context.corrects ? arg.held !== null : arg.isAsked;
  const evidence =
    stated + (arg.type === 'number' && stated < LABEL ? unitWeight(mention, arg, context) : 0);
  // A partial choice, or the "one" of "I'd like one", counts only where a value was expected.
  const isLoose = mention.fits.get(arg)?.isLoose === true && !context.corrects;
  const { frames, stem } = context.language;
  const isLabelled =
    (arg.type === 'number' && mention.leadsToValue) ||
    mention.after.slice(0, 1).some((word) => arg.labels.includes(stem(word)));
  const isWeak = (isLoose || mention.words.every(frames.isFiller)) && !isLabelled;
  if (isWeak && !isExpected && !arg.isAsked && evidence <= 0) return 0;
  // The number in "Pier 7" or "two helmets" belongs to the choice that was asked for.
  const { asked } = context;
  if (
    arg.type === 'number' &&
    !isExpected &&
    evidence <= 0 &&
    asked &&
    asked !== arg &&
    offersChoices(asked)
  ) {
    const countsChoice = arg.kind !== 'money' && all.some(({ fits }) => fits.has(asked));
    if (!countsChoice) return 0;
  }
  return evidence + (isExpected ? EXPECTED : arg.held === null ? ENOUGH : 0);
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

function roleOf(
  { before }: Mention,
  { language: { frames }, isStay }: EvidenceContext,
): Direction | undefined {
  const words = frames.hasCue('changedTo', before)
    ? frames.withoutCopula(before).slice(0, -1)
    : before;
  return frames.directionOf(before) ?? directionFor(frames.roleOf(words), isStay);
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

/** A word that only this arg has is beside the value: "2 adults", "the album Forever". */
function labelWeight(mention: Mention, arg: ArgProfile, { frames, stem }: Language): number {
  const lead = frames.withoutCopula(mention.before);
  const before = (frames.hasCue('changedTo', lead) ? lead.slice(0, -1) : lead).slice(-1);
  // "The Forever album" has a label, and "Blues music" may have none.
  const mayFollow = !mention.name || lead.length < mention.before.length;
  const beside = [...before, ...mention.after.slice(0, mayFollow ? 1 : 0)].map(stem);
  // "Bedrooms" counts `beds`.
  const isBeside = (label: string): boolean =>
    beside.some(
      (word) => word === label || (!mention.name && label.length > 2 && word.startsWith(label)),
    );

  const others = [...mention.fits.keys()].filter((other) => other !== arg);
  const labels = arg.labels.filter((word) => !others.some((other) => other.labels.includes(word)));
  // In "one bedroom one bath", the word before the second number is the first one's.
  const countsOther =
    arg.type === 'number' &&
    mention.after.slice(0, 1).some((word) => {
      const has = (each: ArgProfile): boolean => each.labels.includes(stem(word));
      return others.some(has) && !has(arg);
    });
  if (labels.some(isBeside) && !countsOther) return LABEL;
  if (arg.kind === 'venue' && mention.words.some((word) => labels.includes(stem(word)))) return CUE;
  const taken = others.flatMap((other) => [...other.labels, ...other.described]);
  return others.length > 0 && arg.described.some((word) => isBeside(word) && !taken.includes(word))
    ? HINT
    : 0;
}

/** What a number counts, or whose it is, may show that it is for this arg or for none. */
function unitWeight(
  { before, after }: Mention,
  arg: ArgProfile,
  { language, own }: EvidenceContext,
): number {
  const { frames, stem } = language;
  const [unit = '', noun = ''] = after.map(stem);
  if (arg.described.includes(unit) || arg.labels.includes(unit) || arg.labels.includes(noun))
    return CUE;
  if (frames.hasSuffix('people', after))
    return arg.kind === 'headcount' ? CUE : arg.isAsked ? 0 : -Infinity;
  // "30 years" may answer an age, but no amount, and "in 3 days" nothing.
  const mayBeItsUnit =
    own.has(unit) ||
    (!arg.kind &&
      !before.slice(-1).some((word) => frames.isNameLink(word) && !frames.isCloseLink(word)));
  if (frames.hasSuffix('measure', after) && !(arg.isAsked && mayBeItsUnit)) return -Infinity;

  const owner = frames.ownerOf(before);
  const isKnown = (word: string): boolean =>
    own.has(stem(word)) || frames.isFiller(word) || frames.kindsOf([word]).length > 0;
  if (owner !== undefined && !isKnown(owner)) return -Infinity;
  return arg.kind === 'headcount' && frames.hasCue('forPerson', before) ? ENOUGH : 0;
}
