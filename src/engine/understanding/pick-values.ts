/*
 * Picks values out of a sentence. Each word is accounted for: as a value, as a filler, or as one of
 * the bot's own. The reading is sure only if none is left over.
 */
import type { Json, JsonObject } from '../../json/json.ts';
import { tokensOf } from '../../language/names.ts';
import { masked, type Found, type TextRange } from '../../language/values/spans.ts';
import type { ArgProfile } from './arg-profile.ts';
import { assign, isRejected } from './assignment.ts';
import { flagsIn } from './flags.ts';
import { mentionsIn, type Mention } from './mentions.ts';
import { judgeChoice, type ChoiceContext } from './unsure-choices.ts';

export interface LocalArgs {
  /** By variable, in words that `resolveValue` reads. `None` clears a value. */
  args: JsonObject;
  /** Why the reading may be incomplete or wrong. Missing if it is sure. */
  doubt?: string;
  /** The variable whose choice is only to be offered. */
  unsure?: string;
}

export interface ArgsContext extends ChoiceContext {
  profiles: ArgProfile[];
  isConfirming: boolean;
}

/** In a longer message, only values are looked for. */
export const MAX_LENGTH_TO_EXPLAIN = 300;

/** Nothing within the `inquiries` is a value: "what is the fee for $300?" gives no amount. */
export function pickValues(
  message: string,
  inquiries: TextRange[],
  context: ArgsContext,
): LocalArgs {
  const { language, profiles, own, reader } = context;
  const text = masked(message, inquiries);
  const asksForChange = language.isAskingForChange(text);
  const isForbidden = language.isForbidding(text) && !asksForChange && !/[,.;] ./.test(text);
  const mentions = isForbidden ? [] : mentionsIn(text, profiles, own, reader);
  // "Also order 12" does not replace order 11.
  const mayReplace = !context.isConfirming || asksForChange || !language.isAdding(text);

  const assigned = [...assign(mentions, context)].flatMap(([arg, given]) => {
    const words = wordsFor(arg, given, text, context);
    const isAmended = typeof words === 'number' || arg.schema.type === 'array';
    const isKept = arg.held !== null && !mayReplace && !isAmended;
    return words === undefined || isKept ? [] : { arg, given, words };
  });
  const usedBy = (values: typeof assigned): Mention[] =>
    mentions.filter(
      (mention) =>
        values.some(({ given }) => given.includes(mention)) ||
        isRejected(mention, mentions, context),
    );
  const judged = assigned.map((each) => ({
    ...each,
    verdict: judgeChoice(text, each.arg, each.given, usedBy(assigned), context),
  }));
  const picked = judged.filter(({ verdict }) => verdict !== 'wrong');
  const unsure = picked.find(({ verdict }) => verdict === 'unsure')?.arg.variable;
  const used = usedBy(picked);
  const rest = masked(text, used).slice(0, MAX_LENGTH_TO_EXPLAIN);
  const isCorrection = context.corrects && picked.some(({ arg }) => arg.held !== null);
  const isPlain = inquiries.length === 0 && text.length <= MAX_LENGTH_TO_EXPLAIN;
  const args = {
    ...Object.fromEntries(picked.map(({ arg, words }) => [arg.variable, words])),
    ...flagsIn(rest, context, { mayAnswer: isPlain && !isCorrection }),
  };

  const unused = mentions
    .filter((mention) => !used.includes(mention))
    .map(({ start, end }) => text.slice(start, end));
  const unknown = [...unexplained(rest, args, context), ...tellingIn(text, used, context)];
  const left = [...new Set([...unused, ...unknown])].slice(0, 3);
  const weak = picked.find(({ arg, given }) => arg.variable === unsure || isWeak(arg, given));
  const skipped = profiles.find(
    ({ isAsked, variable }) => isAsked && !isCorrection && !(variable in args),
  );
  const doubts = [
    Object.keys(args).length === 0 && 'it has no value for an open arg',
    skipped && `it does not give ${skipped.name}`,
    !isPlain && 'it says more than values',
    weak && `the words for ${weak.arg.name} may mean something else`,
    left.length > 0 && `nothing explains ${left.map((word) => JSON.stringify(word)).join(', ')}`,
  ];
  return { args, unsure, doubt: doubts.find((doubt) => typeof doubt === 'string') };
}

/** The words that are unknown, or that name an empty arg which got no value. */
export function unexplained(
  text: string,
  args: JsonObject,
  { language, profiles, own }: ArgsContext,
): string[] {
  const given = profiles
    .filter(({ variable }) => variable in args)
    .flatMap(({ labels, described }) => [...labels, ...described]);
  const missing = profiles
    .filter(({ variable, held }) => !(variable in args) && held === null)
    .flatMap(({ labels }) => labels);
  const isMissing = (stem: string): boolean => missing.includes(stem) && !given.includes(stem);
  return tokensOf(text, own, language)
    .filter(
      ({ kind, text: word }) =>
        kind !== 'filler' && (kind !== 'own' || language.termsOf(word).some(isMissing)),
    )
    .map(({ text: word }) => word);
}

/** The signs and fillers that may change what a value means: "50%", "no one", "my number is 7". */
function tellingIn(text: string, values: Mention[], { language, own }: ArgsContext): string[] {
  const { frames, isClearNo, stem } = language;
  const isTelling = (word: string): boolean => frames.isTelling(word) && !own.has(stem(word));
  const rest = masked(text, values).slice(0, MAX_LENGTH_TO_EXPLAIN);
  const [, ...later] = language.wordsOf(rest);
  const denials = [...later, ...values.flatMap(({ before }) => before.slice(-1))].filter(isClearNo);
  const near = values.flatMap(({ before, after }) => [...before.slice(-2), ...after.slice(0, 3)]);
  return [...(rest.match(/[\p{Sm}\p{Sc}%]/gu) ?? []), ...denials, ...near.filter(isTelling)];
}

function isWeak(arg: ArgProfile, [mention, ...others]: Mention[]): boolean {
  const found = mention?.fits.get(arg);
  if (!mention || !found || others.length > 0 || found.isLoose || found.readings.length > 1)
    return true;
  const { name, before, after } = mention;
  if (!name) return false;
  // Only capitals mark a name, and only the question or a label says surely whose it is.
  return (
    !name.isProper ||
    (name.opensSentence && after.length > 0) ||
    (!arg.isAsked && !arg.role && (mention.fits.size > 1 || before.length < 2))
  );
}

/** Words with several readings are passed on whole, so that the user is asked which. */
function wordsFor(
  arg: ArgProfile,
  mentions: Mention[],
  text: string,
  { language, isConfirming }: ArgsContext,
): Json | undefined {
  const [first, last] = [mentions[0], mentions.at(-1)];
  if (!first || !last) return undefined;
  const written = text.slice(first.start, last.end);
  if (first.name)
    return mentions.every(
      ({ before, after }, at) =>
        (at === 0 || before.length === 0) && (at === mentions.length - 1 || after.length === 0),
    )
      ? written
      : undefined;

  const all = mentions.flatMap(({ fits }) => fits.get(arg)?.readings ?? []);
  const readings = isConfirming && mentions.length === 1 ? likeliestTimes(all, arg) : all;
  const [only, ...others] = new Map(readings.map((each) => [each.title, each])).values();
  // The reader takes "minus one" as a whole.
  const before =
    Number(only?.value) < 0 && arg.held !== null ? first.words.slice(0, 1) : first.before;
  const sign =
    arg.type === 'number' ? language.frames.adjustmentOf(before, first.after) : undefined;
  if (sign && typeof arg.held === 'number') {
    const isOne = typeof only?.value === 'number' && others.length === 0;
    return isOne
      ? Number((arg.held + sign * Math.abs(Number(only.value))).toPrecision(15))
      : undefined;
  }
  if (sign === -1) return undefined;
  return others.length === 0 ? only?.title : written;
}

/** The new confirmation will show it, so "make it 11:30" may be the one near the old time, or by day. */
function likeliestTimes(
  readings: Found['readings'],
  { schema, held }: ArgProfile,
): Found['readings'] {
  if (schema.format !== 'time') return readings;
  const hourOf = (time: Json): number =>
    typeof time === 'string' ? Number(time.slice(0, 2)) : NaN;
  const near = readings.filter(({ value }) => Math.abs(hourOf(value) - hourOf(held)) <= 2);
  const byDay = readings.filter(({ value }) => hourOf(value) >= 10 && hourOf(value) < 19);
  return [near, byDay].find(({ length }) => length === 1) ?? readings;
}
