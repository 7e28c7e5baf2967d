/*
 * The args that a message gives, with no model. Each word is accounted for: as a value, as a word
 * that carries none, or as one of the bot's own. The reading is sure only if none is left over.
 */
import type { Json, JsonObject } from '../../json/json.ts';
import type { Language } from '../../language/language.ts';
import {
  isTitleCase,
  tokensOf,
  wholeName,
  withoutFrame,
  type Token,
} from '../../language/names.ts';
import { masked, spanOf, type TextRange } from '../../language/values/spans.ts';
import type { Extracted } from '../state.ts';
import { isStay, profilesOf, type ArgProfile } from './arg-profile.ts';
import { assign, isRejected, type AssignmentContext } from './assignment.ts';
import { flagsIn } from './flags.ts';
import { canBePicked, mentionsIn, type Mention } from './mentions.ts';
import { claimsMade } from './offline-claims.ts';
import { verdicts, type Reading, type Task } from './situation.ts';

export interface LocalArgs {
  /** By variable, in words that `resolveValue` reads. `None` clears a value. */
  args: JsonObject;
  /** Why the reading may be incomplete or wrong. Missing if it is sure. */
  doubt?: string;
}

interface ArgsContext extends AssignmentContext {
  reading: Reading;
  profiles: ArgProfile[];
  isConfirming: boolean;
}

const MAX_LENGTH_TO_BE_SURE = 300;
const SENTENCE = /[^.!?;]+(?:\.(?=\d)[^.!?;]+)*[.!?;]*/g;

export function extractOffline(reading: Reading, task: Task, text: string): Extracted {
  return {
    args: argsOffline(reading, task, text),
    claims: verdicts(task.lookahead, claimsMade(reading, task, text)),
    ...(reading.reader.language.isCorrecting(text) && { corrects: true }),
  };
}

export function argsOffline(reading: Reading, task: Task, text: string): JsonObject {
  return readArgs(reading, task, text).args;
}

/** The args that a message gives or corrects, by their types, their names and the open question. */
export function readArgs(reading: Reading, task: Task, text: string): LocalArgs {
  const { language } = reading.reader;
  if (task.lookahead.args.length === 0) return { args: {}, doubt: 'no arg is open' };
  if (language.isStalling(text)) return { args: {}, doubt: 'it asks for time' };
  const isConfirming = task.isConfirming === true;
  const profiles = profilesOf(reading, task);
  const context: ArgsContext = {
    reading,
    language,
    profiles,
    isConfirming,
    own: ownWordsOf(task, profiles, language),
    corrects:
      isConfirming || (language.isCorrecting(text) && profiles.some(({ held }) => held !== null)),
    isStay: isStay(profiles, language),
  };
  const asked = profiles.find(({ isAsked }) => isAsked);
  const spoken = withOpeningSetOff(text, context);
  const picked = pickValues(
    task.question === undefined ? spoken : withoutInquiries(spoken, language),
    context,
  );
  const whole = asked?.type === 'text' ? wholeAnswer(text, asked, picked, context) : undefined;
  if (whole) return whole;
  if (Object.keys(picked.args).length > 0 || !context.corrects) return picked;

  // "Change the amount" clears the arg, so that the bot asks for it again.
  return {
    ...picked,
    args: Object.fromEntries(namedIn(text, context).map(({ variable }) => [variable, null])),
  };
}

/** The stems of the author's words for the task. An example's capitalised words are its values. */
function ownWordsOf(
  { agent, question = '', isConfirming }: Task,
  args: ArgProfile[],
  { wordsOf, stem }: Language,
): Set<string> {
  const shown = [...agent.examples, isConfirming ? question : ''].map((text) =>
    text.replace(/(?<=\S )\p{Lu}\S*/gu, ''),
  );
  const texts = [
    agent.name,
    agent.description,
    isConfirming ? '' : question.replace(/(?<=\w )\p{Lu}\S*/gu, ''),
    ...shown,
  ];
  return new Set([
    ...texts.flatMap((text) =>
      wordsOf(text)
        .filter((word) => !/\d/.test(word))
        .map(stem),
    ),
    ...args.flatMap(({ labels, described }) => [...labels, ...described]),
  ]);
}

/** In "no play it in the kitchen", the "no" denies nothing that follows. No index changes. */
function withOpeningSetOff(text: string, { language, own, corrects }: ArgsContext): string {
  const [first, second] = corrects ? tokensOf(text.slice(0, 40), own, language) : [];
  const isOpening =
    first && second?.kind === 'filler' && second.gap === ' ' && language.isClearNo(first.text);
  return isOpening ? `${text.slice(0, first.end)},${text.slice(second.start)}` : text;
}

/** "What is the fee for $300?" gives no amount. */
function withoutInquiries(text: string, { isInquiry, isProposal }: Language): string {
  if (text.length > MAX_LENGTH_TO_BE_SURE) return text;
  const clauses = [...text.matchAll(SENTENCE)].flatMap((sentence): TextRange[] => {
    const starts = [0, ...[...sentence[0].matchAll(/, /g)].map(({ index }) => index + 1)];
    const from = starts.find((start) => isInquiry(sentence[0].slice(start)));
    return from === undefined || isProposal(sentence[0])
      ? []
      : [{ ...spanOf(sentence), start: sentence.index + from }];
  });
  return masked(text, clauses);
}

/** The answer to a question for free text, unless values are to be picked out of it. */
function wholeAnswer(
  text: string,
  asked: ArgProfile,
  picked: LocalArgs,
  context: ArgsContext,
): LocalArgs | undefined {
  const { language, profiles } = context;
  const others = profiles.filter((arg) => arg !== asked && arg.variable in picked.args);
  const mayCorrect = context.corrects && language.isSurelyCorrecting(text);
  const taken = (value: string): LocalArgs => ({
    args: { [asked.variable]: value },
    doubt: 'it is free text',
  });

  if (!canBePicked(asked)) {
    // "12 Main Street" is one answer, so its number fills no other arg. Prose may sound like a correction.
    const isForOther = others.length > 0 || namedIn(text, context).length > 0;
    if (mayCorrect && isForOther && (asked.kind !== 'prose' || isExplained(text, context)))
      return undefined;
    return taken(asked.kind === 'prose' ? text.trim() : withoutFrame(text, language));
  }
  if (language.isSmallTalk(text) || language.isAtALoss(text))
    return { args: {}, doubt: 'it is no answer' };
  // A name may hold a number or a choice, but no date and no second name.
  const isInName = (arg: ArgProfile): boolean =>
    asked.kind !== 'person' && arg.type !== 'text' && arg.schema.format === undefined;
  if (others.length > 0 && (mayCorrect || !others.every(isInName))) return undefined;
  const name = wholeName(text, asked.kind, language);
  if (name !== undefined)
    return isTitleCase(name, language) ? { args: taken(name).args } : taken(name);

  // A word that the language or the bot uses too can still be the answer: "new", "my friend".
  const core = withoutFrame(text, language);
  const isShort =
    language.wordsOf(core).length <= 2 && !language.isNegated(core) && !language.isQuestion(text);
  const isPlace = asked.kind === 'city' || asked.kind === 'place';
  const mayBeAnswer = isShort && !mayCorrect && (!isPlace || !core.includes(' '));
  return mayBeAnswer && Object.keys(picked.args).length === 0 && /\p{L}/u.test(core)
    ? taken(core)
    : undefined;
}

/** Whether it has no word but values, fillers and the bot's own. */
function isExplained(text: string, context: ArgsContext): boolean {
  const { language, profiles, own, reading } = context;
  const values = mentionsIn(text, profiles, own, reading.reader).filter(
    ({ name }) => name?.isProper !== false,
  );
  return tokensOf(masked(text, values), own, language).every(
    ({ kind }) => kind === 'filler' || kind === 'own',
  );
}

/** The args with a value that the text names best. */
function namedIn(text: string, { language, profiles }: ArgsContext): ArgProfile[] {
  const said = language.isInquiry(text) ? [] : language.termsOf(text);
  const hits = ({ held, labels }: ArgProfile): number =>
    held === null ? 0 : labels.filter((label) => said.includes(label)).length;
  const most = Math.max(1, ...profiles.map(hits));
  return profiles.filter((arg) => hits(arg) === most);
}

function pickValues(text: string, context: ArgsContext): LocalArgs {
  const { language, profiles, own, reading } = context;
  const isAddition =
    context.isConfirming && language.isAdding(text) && !language.isAskingForChange(text);
  const isForbidden =
    language.isForbidding(text) && !language.isAskingForChange(text) && !/[,.;] ./.test(text);
  const mentions = isForbidden ? [] : mentionsIn(text, profiles, own, reading.reader);
  const assigned = assign(mentions, context);

  const args: JsonObject = {};
  const used: TextRange[] = mentions.filter((mention) => isRejected(mention, mentions, context));
  const doubts: string[] = [];
  for (const [arg, found] of assigned) {
    const words = wordsFor(arg, found, text, context);
    const isAdjusted = found.some(({ before, after }) =>
      language.frames.adjustmentOf(before, after),
    );
    // "Also order 12" does not replace order 11.
    if (words === undefined || (isAddition && arg.held !== null && !isAdjusted)) continue;
    args[arg.variable] = words;
    used.push(...found);
    if (found.length > 1) doubts.push(`several values fit ${arg.name}`);
    if (found.some(({ name, fits }) => name?.isProper === false || fits.get(arg)?.isLoose))
      doubts.push(`the words for ${arg.name} are a loose fit`);
  }
  const rest = masked(text, used).slice(0, MAX_LENGTH_TO_BE_SURE);
  const isCorrection = context.corrects && [...assigned.keys()].some(({ held }) => held !== null);
  Object.assign(
    args,
    flagsIn(rest, context, {
      mayAnswer: !isCorrection && !text.includes('¦') && text.length <= MAX_LENGTH_TO_BE_SURE,
    }),
  );
  if (Object.keys(args).length === 0) return { args, doubt: 'it has no value for an open arg' };
  if (text.includes('¦')) doubts.push('it also asks something');
  if (text.length > MAX_LENGTH_TO_BE_SURE) doubts.push('it is long');
  const unused = mentions
    .filter((mention) => !used.includes(mention))
    .map(({ start, end }) => text.slice(start, end));
  const left = [...new Set([...unused, ...leftOver(tokensOf(rest, own, language), args, context)])];
  if (left.length > 0)
    doubts.push(
      `nothing explains ${left
        .slice(0, 3)
        .map((word) => JSON.stringify(word))
        .join(', ')}`,
    );
  return { args, doubt: doubts[0] };
}

/** The words that are unknown, or that name an arg which got no value. */
function leftOver(
  tokens: Token[],
  args: JsonObject,
  { language, profiles }: ArgsContext,
): string[] {
  const given = profiles
    .filter(({ variable }) => variable in args)
    .flatMap(({ labels, described }) => [...labels, ...described]);
  const missing = profiles
    .filter(({ variable, held }) => !(variable in args) && held === null)
    .flatMap(({ labels }) => labels);
  const isMissing = (stem: string): boolean => missing.includes(stem) && !given.includes(stem);
  return tokens
    .filter(
      ({ kind, text }) =>
        kind !== 'filler' && (kind !== 'own' || language.termsOf(text).some(isMissing)),
    )
    .map(({ text }) => text);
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
    return mentions.length === 1 || mentions.slice(0, -1).every(({ after }) => after.length === 0)
      ? written
      : undefined;

  const readings = mentions.flatMap(({ fits }) => fits.get(arg)?.readings ?? []);
  const [only, ...others] = new Map(readings.map((each) => [each.title, each])).values();
  if (!only) return undefined;
  const sign =
    arg.type === 'number' ? language.frames.adjustmentOf(first.before, first.after) : undefined;
  if (sign && typeof arg.held === 'number' && typeof only.value === 'number')
    return others.length === 0 ? Number((arg.held + sign * only.value).toPrecision(15)) : undefined;
  if (sign === -1) return undefined;
  if (others.length === 0) return only.title;
  // The confirmation will show it, so "make it 11:30" may stay in the old time's half of the day.
  const hoursOff = ({ value }: typeof only): number => Math.abs(hourOf(value) - hourOf(arg.held));
  const near =
    isConfirming && mentions.length === 1 && arg.schema.format === 'time'
      ? readings.filter(
          (each) => hoursOff(each) <= 4 || (hourOf(each.value) >= 10 && hourOf(each.value) < 19),
        )
      : [];
  return near.length === 1 ? near[0]?.title : written;
}

function hourOf(time: Json): number {
  return typeof time === 'string' ? Number(time.slice(0, 2)) : NaN;
}
