/* Which arg each mention is for. The words beside it are weighed, and a tie gives it to none. */
import type { Direction } from '../../language/frames.ts';
import type { Language } from '../../language/language.ts';
import { isSame } from '../args.ts';
import { directionFor, type ArgProfile } from './arg-profile.ts';
import type { Mention } from './mentions.ts';

export interface AssignmentContext {
  language: Language;
  /** The stems of the bot's words for this task. */
  own: Set<string>;
  /** The message is likely to replace values that were given before. */
  corrects: boolean;
  isStay: boolean;
}

/** The weight of each kind of evidence. */
const LABEL = 6;
const CUE = 3;
const ASKED = 2.5;
const HINT = 2;
const OPEN = 1;

/** An arg gets several mentions when they fit it equally well, as in "5 or 6". */
export function assign(
  mentions: Mention[],
  context: AssignmentContext,
): Map<ArgProfile, Mention[]> {
  const wanted = mentions.filter((mention) => !isRejected(mention, mentions, context));
  let open = wanted
    .flatMap((mention) =>
      [...mention.fits.keys()].map((arg) => ({
        mention,
        arg,
        weight: weigh(mention, arg, wanted, context),
      })),
    )
    .filter(({ weight }) => weight >= OPEN);

  const assigned = new Map<ArgProfile, Mention[]>();
  while (open.length > 0) {
    const most = Math.max(...open.map(({ weight }) => weight));
    const best = open.filter(({ weight }) => weight === most);
    const args = [
      ...new Set(best.filter(({ mention }) => mention === best[0]?.mention).map(({ arg }) => arg)),
    ];
    const rivals = best.filter(({ arg }) => arg === args[0]).map(({ mention }) => mention);
    for (const [arg, given] of share(args, rivals, assigned)) assigned.set(arg, given);
    open = open.filter(({ mention, arg }) => !rivals.includes(mention) && !assigned.has(arg));
  }
  return assigned;
}

/** Two ends with nothing to tell them apart come in their order, and a first date is the start. */
function share(
  args: ArgProfile[],
  mentions: Mention[],
  assigned: Map<ArgProfile, Mention[]>,
): [ArgProfile, Mention[]][] {
  const [first, second] = mentions;
  const free = [...(first?.fits.keys() ?? [])].filter((arg) => !assigned.has(arg));
  const [start, end] = (['start', 'end'] as const).map((role) =>
    free.find((arg) => arg.role === role),
  );
  const isStart =
    start !== undefined &&
    args.includes(start) &&
    args.every((arg) => arg === start || arg === end);
  if (first && isStart && start.schema.format !== undefined) {
    if (end && second && mentions.length === 2 && !start.isAsked)
      return [
        [start, [first]],
        [end, [second]],
      ];
    if (start.held === null) return [[start, mentions]];
  }
  return args.length === 1 ? args.map((arg) => [arg, mentions]) : [];
}

/** The 20 in "50, not 20", "20 is too much" and "change 20 to 50". */
export function isRejected(
  mention: Mention,
  all: Mention[],
  { language: { frames }, corrects }: AssignmentContext,
): boolean {
  if (frames.hasCue('denied', mention.before) || frames.hasSuffix('rejected', mention.after))
    return true;
  const isOld = (arg: ArgProfile): boolean =>
    mention.fits.get(arg)?.readings.some(({ value }) => isSame(value, arg.held)) === true &&
    all.some((other) => other !== mention && other.fits.has(arg) && !other.name === !mention.name);
  const hasUnit = mention.after.slice(0, 1).some((word) => !frames.isFiller(word));
  return corrects && !hasUnit && [...mention.fits.keys()].some(isOld);
}

function weigh(
  mention: Mention,
  arg: ArgProfile,
  all: Mention[],
  context: AssignmentContext,
): number {
  const role = roleOf(mention, context);
  const hasRoles = mention.fits.size > 1 && arg.role !== undefined && role !== undefined;
  const label = labelWeight(mention, arg, context);
  if (hasRoles && role !== arg.role && label < LABEL) return 0;
  const evidence = label + (hasRoles && role === arg.role ? CUE : 0);
  if (mention.name) return weighName(mention, arg, evidence, all, context);

  const isExpected = context.corrects ? arg.held !== null : arg.isAsked;
  const unit = arg.type === 'number' && label < LABEL ? unitWeight(mention, arg, context) : 0;
  // A partial choice, or the "one" of "I'd like one", is taken only where a value was expected.
  const isWeak =
    mention.fits.get(arg)?.isLoose === true ||
    mention.words.every(context.language.frames.isFiller);
  if (
    isWeak &&
    !isExpected &&
    !arg.isAsked &&
    label + unit <= 0 &&
    !(arg.type === 'other' && context.corrects)
  )
    return 0;
  return evidence + unit + (isExpected ? ASKED : arg.held === null ? OPEN : 0);
}

function roleOf(
  { before }: Mention,
  { language: { frames }, isStay }: AssignmentContext,
): Direction | undefined {
  const words = frames.hasCue('changedTo', before)
    ? frames.withoutCopula(before).slice(0, -1)
    : before;
  return frames.directionOf(before) ?? directionFor(frames.roleOf(words), isStay);
}

/** A word that only this arg has is beside the value: "2 adults", "the album Forever". */
function labelWeight(mention: Mention, arg: ArgProfile, { language }: AssignmentContext): number {
  const { frames, stem } = language;
  const lead = frames.withoutCopula(mention.before);
  const before = (frames.hasCue('changedTo', lead) ? lead.slice(0, -1) : lead).slice(-1);
  // "The Forever album" has a label, and "Blues music" may have none.
  const mayFollow = !mention.name || lead.length < mention.before.length;
  const beside = [...mention.after.slice(0, mayFollow ? 1 : 0), ...before].map(stem);
  const others = [...mention.fits.keys()].filter((other) => other !== arg);
  const isOwn = (word: string): boolean => others.every(({ labels }) => !labels.includes(word));
  const isLike = (label: string): boolean =>
    // "Bedrooms" counts `beds`.
    beside.some(
      (word) => word === label || (!mention.name && label.length > 2 && word.startsWith(label)),
    );
  const labels = arg.labels.filter(isOwn);
  if (labels.some(isLike)) return LABEL;
  if (
    mention.name &&
    arg.kind === 'venue' &&
    mention.words.some((word) => labels.includes(stem(word)))
  )
    return CUE;
  const isDescribed = arg.described.some(
    (word) =>
      isOwn(word) && isLike(word) && others.every(({ described }) => !described.includes(word)),
  );
  return isDescribed && others.length > 0 ? HINT : 0;
}

/** What a number counts, or whose it is, may show that it is for this arg or for none. */
function unitWeight(
  { before, after }: Mention,
  arg: ArgProfile,
  { language, own }: AssignmentContext,
): number {
  const { frames, stem } = language;
  const [unit = ''] = after;
  if (
    arg.described.includes(stem(unit)) ||
    after.slice(0, 2).some((word) => arg.labels.includes(stem(word)))
  )
    return CUE;
  if (frames.hasSuffix('people', after))
    return arg.kind === 'headcount' ? CUE : arg.isAsked ? 0 : -Infinity;
  const owner = frames.ownerOf(before);
  const isOthers =
    owner !== undefined &&
    !own.has(stem(owner)) &&
    !frames.isFiller(owner) &&
    frames.kindsOf([owner]).length === 0;
  if (isOthers || (frames.hasSuffix('measure', after) && !(arg.isAsked && own.has(stem(unit)))))
    return -Infinity;
  return arg.kind === 'headcount' && frames.hasCue('forPerson', before) ? OPEN : 0;
}

function weighName(
  mention: Mention,
  arg: ArgProfile,
  evidence: number,
  all: Mention[],
  context: AssignmentContext,
): number {
  const { frames, isNegated } = context.language;
  const cue = cueWeight(mention, arg, context);
  if (!mention.name?.isProper) {
    // An unknown word is seldom a name, unless one was asked for or it ends a clause such as "to ann".
    if (arg.isAsked) return OPEN + Math.max(0, evidence + cue) / 20;
    const endsClause = mention.after.length < 2 && mention.after.every(frames.isFiller);
    const hasArticle =
      arg.kind !== 'person' && frames.withoutCopula(mention.before).length < mention.before.length;
    // "To" comes before verbs too, so more must show that the message gives values.
    const givesValues =
      frames.hasCue('inPlace', mention.before) ||
      (context.corrects ? mention.before.length <= 4 : all.some(({ name }) => !name));
    const isLikely =
      cue >= HINT && arg.kind !== 'category' && (arg.held === null || context.corrects);
    return endsClause && isLikely && givesValues && !hasArticle ? OPEN + (evidence + cue) / 100 : 0;
  }
  const doubt =
    mention.name.opensSentence && mention.after.length > 0 && !isNegated(mention.after[0] ?? '')
      ? OPEN
      : 0;
  if (arg.isAsked) {
    // Of two names, the one that suits another arg is left to it.
    const hasRival = all.some((other) => other !== mention && other.name?.isProper);
    const elsewhere = [...mention.fits.keys()].map((other) =>
      other === arg ? 0 : cueWeight(mention, other, context),
    );
    const isAlone = mention.before.length + mention.after.length === 0;
    return (
      evidence +
      cue +
      ASKED +
      Number(isAlone) / 4 -
      doubt -
      (hasRival ? Math.max(...elsewhere) * 0.6 : 0)
    );
  }
  if (arg.held !== null && !context.corrects) return evidence >= LABEL ? evidence : 0;
  const isNamed = arg.kind === 'person' || arg.kind === 'name' || arg.kind === 'venue';
  const likelihood = context.corrects
    ? arg.held === null
      ? 0
      : OPEN + Number(isNamed) / 2
    : Number((isNamed && arg.kind !== 'venue') || mention.fits.size === 1);
  return (
    evidence +
    cue +
    likelihood -
    (mention.name.opensSentence && mention.after.length === 0 && all.length > 1 ? LABEL : doubt * 2)
  );
}

/** How well the word before a name suits what the arg holds: "in" a city, "at" a venue. */
function cueWeight(
  { before, after, fits }: Mention,
  arg: ArgProfile,
  { language }: AssignmentContext,
): number {
  const { frames, stem } = language;
  const [isIn, isAt, isFor, isBy] = (['inPlace', 'atVenue', 'forPerson', 'byPerson'] as const).map(
    (cue) => frames.hasCue(cue, before),
  );
  const direction = frames.directionOf(before);
  switch (arg.kind) {
    case 'city':
      return isIn ? CUE : direction === 'end' || (direction && arg.role) ? HINT : 0;
    case 'place':
      return isAt || isIn || direction ? HINT + 0.5 : 0;
    case 'person':
      return isBy ? CUE : isFor || isAt ? HINT : isIn ? -HINT : 0;
    case 'category':
      // "Westlife songs" names an artist.
      return arg.described.includes(stem(after[0] ?? '')) &&
        ![...fits.keys()].some(({ kind }) => kind === 'person')
        ? HINT
        : 0;
    case 'venue':
      return isAt ? CUE : isIn || isBy ? -HINT : 0;
    default:
      return isAt || isIn || isBy ? -HINT : 0;
  }
}
