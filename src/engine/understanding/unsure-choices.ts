/* Whether the words around a choice leave it sure, without a model to say what they mean. */
import { tokensOf, type TaggedToken } from '../../language/names.ts';
import { masked, plain, type TextRange } from '../../language/values/spans.ts';
import type { ArgProfile } from './arg-profile.ts';
import type { EvidenceContext } from './evidence.ts';
import type { Mention } from './mentions.ts';

/** An `unsure` choice is offered to the user, and a `wrong` one is not even that. */
export type Verdict = 'sure' | 'unsure' | 'wrong';

export interface ChoiceContext extends EvidenceContext {
  /** The task cancels, returns or blocks what is chosen, so "the kettle is fine" may spare it. */
  undoes: boolean;
}

/** Enough for the sentence that a choice stands in. */
const REACH = 300;

/** `values` has the mentions that gave a value to any arg, or that were ruled out. */
export function judgeChoice(
  message: string,
  arg: ArgProfile,
  given: Mention[],
  values: TextRange[],
  context: ChoiceContext,
): Verdict {
  const { language, own, undoes } = context;
  const grammar = language.values.choices;
  const [first, last] = [given[0], given.at(-1)];
  if (!first || !last || arg.type !== 'other') return 'sure';
  if (!arg.hasChoices && arg.schema.enum === undefined) return 'sure';
  const titles = given
    .flatMap(({ fits }) => fits.get(arg)?.readings ?? [])
    .map(({ title }) => title);
  const ofTitles = new Set(titles.flatMap(language.wordsOf).map(language.stem));
  const isInTitle = ({ text }: TaggedToken): boolean =>
    language.wordsOf(text).every((word) => ofTitles.has(language.stem(word)));

  const from = Math.max(0, first.start - REACH);
  const text = masked(message, values).slice(from, last.end + REACH);
  const tokens = tokensOf(text, own, language).filter((token) => !isInTitle(token));
  const goesOn = continuesName(
    message.slice(last.start, last.end),
    text.slice(last.end - from),
    context,
  );
  if (!arg.isAsked) return goesOn ? 'wrong' : 'sure';

  const isOwn = ({ text: word }: TaggedToken): boolean =>
    own.has(language.stem(word.toLowerCase()));
  const isAmong = (words: Set<string>, token: TaggedToken): boolean => words.has(plain(token.text));
  const spares = (token: TaggedToken): boolean =>
    undoes && token.start + from >= last.end && isAmong(grammar.praise, token);
  const contrasts = tokens.some(
    (token) => spares(token) || (isAmong(grammar.contrasts, token) && !isOwn(token)),
  );
  // A member of an enum is a plain word, which people use in sentences of any kind.
  if (!arg.hasChoices) return goesOn || contrasts ? 'unsure' : 'sure';

  const unknown = unexplained(tokens, text, arg, context);
  const hasOtherNumber = unknown.some((token) => /\d/.test(token.text)) && /\d/.test(titles.join());
  if (hasOtherNumber && first.fits.get(arg)?.isLoose) return 'wrong';
  return contrasts || unknown.length > 0 ? 'unsure' : 'sure';
}

/** "Ann's husband", "iPhone 15 Pro Max". */
function continuesName(choice: string, rest: string, { language, own }: ChoiceContext): boolean {
  const [, possessive, word = ''] = /^(['’]s)? (\p{L}+)/u.exec(rest) ?? [];
  const [next] = tokensOf(word, own, language);
  if (possessive) return next?.kind === 'content' || next?.kind === 'qualifier';
  const isName = /\p{Lu}/u.test(choice) && language.requests.capitalisesOnlyNames;
  return isName && next?.kind === 'content' && next.isCapitalised;
}

/** The words of "not the lamp" are explained, if a lamp is on offer. */
function unexplained(
  tokens: TaggedToken[],
  text: string,
  { schema }: ArgProfile,
  { language }: ChoiceContext,
): TaggedToken[] {
  const { isRefused, fillers, and, both } = language.values.choices;
  const offered = new Set(language.termsOf(JSON.stringify(schema)));
  const refusesAnother = tokens.some(
    (token) =>
      isRefused(text, token) &&
      language.termsOf(token.text).some((term) => offered.has(term) || /\d/.test(term)),
  );
  const isOfRefusal = (token: TaggedToken): boolean =>
    isRefused(text, token) || isRefused(text, { start: token.end, end: token.end });
  return tokens.filter(
    (token) =>
      (token.kind === 'content' || token.kind === 'qualifier') &&
      !fillers.has(plain(token.text)) &&
      ![...and, ...both].includes(plain(token.text)) &&
      !(refusesAnother && isOfRefusal(token)),
  );
}
