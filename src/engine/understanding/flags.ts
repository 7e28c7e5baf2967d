import type { JsonObject } from '../../json/json.ts';
import type { Language } from '../../language/language.ts';
import { tokensOf } from '../../language/names.ts';
import type { ArgProfile } from './arg-profile.ts';

interface FlagContext {
  language: Language;
  profiles: ArgProfile[];
  /** The stems of the bot's words for this task. */
  own: Set<string>;
}

/** The values of boolean args. A yes or no answers only the open question, and only if it `mayAnswer`. */
export function flagsIn(
  text: string,
  context: FlagContext,
  { mayAnswer }: { mayAnswer: boolean },
): JsonObject {
  const flags = context.profiles.filter(({ type }) => type === 'boolean');
  const values = flags.map((arg) => {
    const answer = arg.isAsked && mayAnswer ? answerIn(text, arg, context) : undefined;
    return [arg.variable, wishIn(text, arg, context) ?? answer ?? null] as const;
  });
  return Object.fromEntries(values.filter(([, value]) => value !== null));
}

/** "With subtitles", "no wifi", "a furnished flat". */
function wishIn(
  text: string,
  arg: ArgProfile,
  { language, profiles, own }: FlagContext,
): boolean | undefined {
  const { frames, wordsOf, stem, isNegated } = language;
  // "Without entry fees" does not deny `free_entry`.
  if (wordsOf(arg.name).some(frames.isQualifier)) return undefined;
  const isLabel = (word: string): boolean =>
    !frames.isFiller(word) &&
    profiles.every((each) => each.labels.includes(stem(word)) === (each === arg));
  for (const clause of text.split(/[,.;!?]/).map(wordsOf)) {
    const at = clause.findIndex(isLabel);
    if (at < 0) continue;
    const [before, next = ''] = [clause.slice(0, at), clause[at + 1]];
    if (frames.hasCue('without', before)) return false;
    const isWanted =
      frames.hasCue('with', before) || (own.has(stem(next)) && !frames.isFiller(next));
    return isWanted && !isNegated(clause.join(' ')) ? true : undefined;
  }
  return undefined;
}

function answerIn(
  text: string,
  arg: ArgProfile,
  { language, own }: FlagContext,
): boolean | undefined {
  if (/^\s*(?:true|false)\s*$/i.test(text)) return /true/i.test(text);
  if (language.isClearYes(text) || language.isClearNo(text)) return language.isClearYes(text);
  if (language.isHedged(text) || language.isQuestion(text)) return undefined;
  const [opening = '', ...rest] = text.split(/[,.!;]/);
  if (language.isClearNo(opening)) return rest.some(language.isClearYes) ? undefined : false;

  // Any unknown word may be a condition.
  const isExplained = tokensOf(text, own, language).every(
    ({ kind, text: word }) => kind === 'filler' || kind === 'own' || language.isNegated(word),
  );
  const isNamed = language.termsOf(text).some((term) => arg.labels.includes(term));
  if (!isExplained || language.isAtALoss(text)) return undefined;
  if (language.isNegated(text)) return isNamed && language.isForbidding(text) ? false : undefined;
  return isNamed || language.opensWithYes(text) ? true : undefined;
}
