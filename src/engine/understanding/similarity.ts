import { termsOf } from '../../spec/terms.ts';

/** A word that no group has says little about which is meant. */
const UNKNOWN_WEIGHT = 0.5;

/** How well a message fits each group of texts, from 0 to 1. Rare words count for more. */
export function similarities(message: string, groups: string[][]): number[] {
  const said = new Set(termsOf(message));
  const texts = groups.map((group) => group.map((text) => new Set(termsOf(text))));
  const vocabularies = texts.map((group) => new Set(group.flatMap((terms) => [...terms])));

  const weightOf = (term: string): number => {
    const holders = vocabularies.filter((vocabulary) => vocabulary.has(term)).length;
    return holders === 0 ? UNKNOWN_WEIGHT : 1 / Math.sqrt(holders);
  };
  const weigh = (terms: Iterable<string>): number =>
    [...terms].reduce((sum, term) => sum + weightOf(term), 0);
  const shared = (terms: Set<string>): number => weigh([...said].filter((term) => terms.has(term)));

  const whole = weigh(said);
  return texts.map((group, at) => {
    if (whole === 0) return 0;
    const covered = shared(vocabularies[at] ?? new Set()) / whole;
    const closest = group.map((terms) => (2 * shared(terms)) / (whole + weigh(terms)));
    return (covered + Math.max(0, ...closest)) / 2;
  });
}
