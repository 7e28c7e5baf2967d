import { matcherOf } from '../../language/similarity.ts';
import type { Claim } from '../../program/expression.ts';
import type { Reading } from './situation.ts';

const MIN_SCORE_FOR_CLAIM = 0.4;

export function claimsMade({ reader, vectors }: Reading, claims: Claim[], text: string): string[] {
  const { isClearYes, isClearNo, isNegated, isHedged } = reader.language;
  for (const isKind of [isClearYes, isClearNo]) {
    const alike = isKind(text) ? claims.filter(({ examples }) => examples.some(isKind)) : [];
    if (alike.length > 0) return alike.map(({ id }) => id);
  }
  // "I don't want a refund" has all the words of "I want a refund", and "yes, but" those of "yes".
  const isComparable = (example: string): boolean =>
    isNegated(example) === isNegated(text) &&
    isHedged(example) === isHedged(text) &&
    !isClearYes(example);
  const groups = claims.map(({ examples }) => examples.filter(isComparable));
  const scores = matcherOf(groups, reader.language, vectors).scores(text);
  const best = Math.max(MIN_SCORE_FOR_CLAIM, ...scores);
  return claims.filter((_, at) => scores[at] === best).map(({ id }) => id);
}
