import type { JsonObject } from '../../json/json.ts';
import type { Language } from '../../language/language.ts';
import { clausesOf, spaced } from '../../language/words.ts';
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
  for (const clause of clausesOf(text).map(wordsOf)) {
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

function answerIn(text: string, arg: ArgProfile, { language }: FlagContext): boolean | undefined {
  const { isClearYes, isClearNo, isNegated, termsOf } = language;
  if (/^\s*(?:true|false)\s*$/i.test(text)) return /true/i.test(text);
  const consent = language.consentIn(text, { text: '', args: { [arg.name]: spaced(arg.name) } });
  if (consent || isClearNo(text)) return consent !== undefined;
  if (language.isHedged(text) || language.isQuestion(text)) return undefined;

  const isNamed = (words: string): boolean =>
    termsOf(words).some((term) => arg.labels.includes(term));
  const [opening = '', ...rest] = clausesOf(text);
  // "No, it is urgent" says both.
  const affirms = (clause: string): boolean =>
    isClearYes(clause) || (isNamed(clause) && !isNegated(clause));
  if (isClearNo(opening)) return rest.some(affirms) ? undefined : false;
  return isNamed(text) && language.isForbidding(text) ? false : undefined;
}
