/* Which arg each mention is for. The best evidence goes first, and a tie gives a mention to none. */
import { isSame } from '../args.ts';
import type { ArgProfile } from './arg-profile.ts';
import { ENOUGH, weighValue, type EvidenceContext } from './evidence.ts';
import type { Mention } from './mentions.ts';
import { weighName } from './name-evidence.ts';

/** An arg has several mentions when they fit it equally well, as in "5 or 6". */
export type Assignment = Map<ArgProfile, Mention[]>;

export function assign(mentions: Mention[], context: EvidenceContext): Assignment {
  const pairs = mentions.flatMap((mention) =>
    [...mention.fits.keys()].map((arg) => ({ mention, arg })),
  );
  let open = pairs
    .filter(({ mention }) => !isRejected(mention, mentions, context))
    .map(({ mention, arg }) => {
      const weight = mention.name
        ? weighName(mention, mention.name, arg, mentions, context)
        : weighValue(mention, arg, mentions, context);
      return { mention, arg, weight };
    })
    .filter(({ weight }) => weight >= ENOUGH);

  const assigned: Assignment = new Map();
  while (open.length > 0) {
    const most = Math.max(...open.map(({ weight }) => weight));
    const best = open.filter(({ weight }) => weight === most);
    const args = best.filter(({ mention }) => mention === best[0]?.mention).map(({ arg }) => arg);
    const rivals = best.filter(({ arg }) => arg === args[0]).map(({ mention }) => mention);
    for (const [arg, given] of share(args, rivals, assigned)) assigned.set(arg, given);
    open = open.filter(({ mention, arg }) => !rivals.includes(mention) && !assigned.has(arg));
  }
  return assigned;
}

/** Two dates or times with nothing to tell them apart come in their order, and a first one is the start. */
function share(args: ArgProfile[], mentions: Mention[], assigned: Assignment): Assignment {
  const free = [...(mentions[0]?.fits.keys() ?? [])].filter((arg) => !assigned.has(arg));
  const start = args.find(({ role, schema }) => role === 'start' && schema.format !== undefined);
  const end = free.find(({ role }) => role === 'end');
  if (start && args.every((arg) => arg === start || arg === end)) {
    if (end && mentions.length === 2 && !start.isAsked) {
      return new Map([start, end].map((arg, at) => [arg, mentions.slice(at, at + 1)]));
    }
    if (start.held === null) return new Map([[start, mentions]]);
  }
  return new Map(args.length === 1 ? args.map((arg) => [arg, mentions]) : []);
}

/** The 20 in "50, not 20", "20 is too much" and "change 20 to 50". */
export function isRejected(
  mention: Mention,
  all: Mention[],
  { language: { frames }, corrects }: EvidenceContext,
): boolean {
  const { before, after, fits } = mention;
  if (frames.hasCue('denied', before) || frames.hasSuffix('rejected', after)) return true;
  const isOld = (arg: ArgProfile): boolean =>
    fits.get(arg)?.readings.some(({ value }) => isSame(value, arg.held)) === true &&
    all.some((other) => other !== mention && other.fits.has(arg) && other.name?.isProper !== false);
  const hasUnit = after.slice(0, 1).some((word) => !frames.isFiller(word));
  return corrects && !hasUnit && [...fits.keys()].some(isOld);
}
