/* How well a mention suits an arg, by the words beside it and by what the bot expects. */
import { show } from '../../json/show.ts';
import type { Direction } from '../../language/frames.ts';
import type { Language } from '../../language/language.ts';
import type { ValueReader } from '../../language/reader.ts';
import { directionFor, type ArgProfile } from './arg-profile.ts';
import type { Mention } from './mentions.ts';

export interface EvidenceContext {
  reader: ValueReader;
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
export const LABEL = 6;
export const CUE = 3;
export const EXPECTED = 2.5;
export const HINT = 2;
export const ENOUGH = 1;

/** For a typed value. `all` has every mention of the message. */
export function weighValue(
  mention: Mention,
  arg: ArgProfile,
  all: Mention[],
  context: EvidenceContext,
): number {
  const stated = statedWeight(mention, arg, context);
  if (stated === undefined) return 0;
  const evidence =
    stated + (arg.type === 'number' && stated < LABEL ? unitWeight(mention, arg, context) : 0);
  const isExpected = context.corrects ? arg.held !== null : arg.isAsked;
  if (evidence <= 0 && !arg.isAsked) {
    const isFaint = isFaintFor(mention, arg, context);
    // The "one" of "one last question" corrects nothing, though "just one" does.
    const { isFiller, adjustmentOf } = context.language.frames;
    const countsOther =
      !mention.after.every(isFiller) && !adjustmentOf(mention.before, mention.after);
    if (isFaint && (!isExpected || countsOther)) return 0;
    if (!isExpected && (belongsToChoice(arg, all, context) || isAside(mention, arg, context)))
      return 0;
  }
  return evidence + (isExpected ? EXPECTED : arg.held === null ? ENOUGH : 0);
}

/** What a label or a role says for the arg. Undefined if the role is another arg's. */
export function statedWeight(
  mention: Mention,
  arg: ArgProfile,
  context: EvidenceContext,
): number | undefined {
  const role = mention.fits.size > 1 && arg.role ? roleOf(mention, context) : undefined;
  const label = labelWeight(mention, arg, context.language);
  if (role && role !== arg.role && label < LABEL) return undefined;
  return label + (role && role === arg.role ? CUE : 0);
}

/** A partial choice, or the "one" of "I'd like one", with no word that shows it to be a value. */
function isFaintFor(
  { fits, words, after, leadsToValue }: Mention,
  arg: ArgProfile,
  { language: { frames, stem }, corrects }: EvidenceContext,
): boolean {
  const isLoose = fits.get(arg)?.isLoose === true && !corrects;
  const isLabelled =
    (arg.type === 'number' && leadsToValue) ||
    after.slice(0, 1).some((word) => arg.labels.includes(stem(word)));
  return (isLoose || words.every(frames.isFiller)) && !isLabelled;
}

/** "My sister turns 50" and "I lost it in a taxi last night" tell a story, and give no value. */
function isAside(
  { before, after, fits }: Mention,
  arg: ArgProfile,
  { language: { frames, stem, isStopWord }, own, reader }: EvidenceContext,
): boolean {
  const isUnknown = (word: string): boolean =>
    !(frames.isFiller(word) || frames.isQualifier(word) || isStopWord(word) || own.has(stem(word)));
  if (arg.type === 'number') {
    // In "pay ann 20" the unknown word is a name, and "3 packs of Assam" counts the next value.
    const isAfterName = before.length < 3 || arg.kind === 'money';
    const countsUnknown =
      after.slice(0, 1).some(isUnknown) && !after.slice(1, 2).some(frames.isCloseLink);
    return (!isAfterName && before.slice(-1).some(isUnknown)) || countsUnknown;
  }
  const days = arg.schema.format === 'date' ? (fits.get(arg)?.readings ?? []) : [];
  return before.some(isUnknown) && days.some(({ value }) => reader.isPast(show(value)));
}

/** When a choice was asked for, the number in "Pier 7" is no count, and that in "two helmets" no amount. */
function belongsToChoice(arg: ArgProfile, all: Mention[], { asked }: EvidenceContext): boolean {
  if (arg.type !== 'number' || !asked || !(asked.hasChoices ?? asked.schema.enum)) return false;
  return arg.kind === 'money' || !all.some(({ fits }) => fits.has(asked));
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

/** A word that only this arg has is beside the value: "2 adults", "the album Forever". */
function labelWeight(mention: Mention, arg: ArgProfile, { frames, stem }: Language): number {
  // In "the debit one, not my credit card", a label says nothing of which choice is meant.
  if (arg.isAsked && arg.schema.enum && mention.fits.size === 1) return 0;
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
