import type { Passage } from '../../engine/ports.ts';
import type { Language } from '../../language/language.ts';
import type { Chunk } from '../chunks.ts';
import { chunkIn, type Corpus } from '../corpus.ts';
import { matchWords } from './bm25.ts';

export interface Ranking {
  question: string;
  language: Language;
  /** From `matchMeaning`, where there is an embedding model. */
  meaning: Float32Array | undefined;
  /** What words count for beside meaning. */
  wordWeight?: number | undefined;
  admits: (document: string) => boolean;
  count: number;
}

const WORD_WEIGHT = 0.6;
/** The evidence that scores 0.5. Each as much again halves what is left to 1. */
const LIKELY = 0.55;
/** The most that a passage scores on what may be chance. */
const DOUBTFUL = 0.45;
const ENOUGH_COVERAGE = 0.45;
const ENOUGH_MEANING = 0.5;

/** The best chunks, best first. A score doesn't depend on how well the others did. */
export function rank(corpus: Corpus, ranking: Ranking): Passage[] {
  const { language, meaning, wordWeight = WORD_WEIGHT } = ranking;
  const terms = [...new Set(language.searchTermsOf(ranking.question))];
  const { strength, coverage } = matchWords(corpus, terms);
  const evidence = meaning?.map((each, at) => each + wordWeight * (strength[at] ?? 0)) ?? strength;

  return strongest(corpus, evidence, ranking)
    .map(({ at, source, weight }): Passage => {
      const chunk = chunkIn(corpus, at);
      const isSound =
        (meaning?.[at] ?? 0) >= ENOUGH_MEANING ||
        (wordWeight > 0 &&
          (coverage[at] ?? 0) >= ENOUGH_COVERAGE &&
          !isChance(terms, chunk, language));
      const score = 1 - 2 ** (-Math.max(weight, 0) / LIKELY);
      return { ...chunk, source, score: isSound ? score : Math.min(score, DOUBTFUL) };
    })
    .sort((one, other) => other.score - one.score);
}

interface Candidate {
  at: number;
  source: string;
  weight: number;
}

function strongest(corpus: Corpus, evidence: Float32Array, ranking: Ranking): Candidate[] {
  const best: Candidate[] = [];
  let least = -Infinity;
  const prune = (): void => {
    // Ties go by name, since the order of documents depends on when they were stored.
    best.sort((one, other) => other.weight - one.weight || byName(one.source, other.source));
    best.splice(ranking.count);
  };
  for (const { name, start, end } of corpus.documents) {
    if (!ranking.admits(name)) continue;
    for (let at = start; at < end; at++) {
      const weight = evidence[at] ?? 0;
      if (weight < least) continue;
      if (best.push({ at, source: name, weight }) < 4 * ranking.count) continue;
      prune();
      least = Math.max(best.at(-1)?.weight ?? least, Number.MIN_VALUE);
    }
  }
  prune();
  return best;
}

function byName(one: string, other: string): number {
  return Number(one > other) - Number(one < other);
}

/** One word in common is chance, unless it is what the chunk is about. */
function isChance(asked: string[], chunk: Chunk, { searchTermsOf }: Language): boolean {
  const held = new Set([chunk.question ?? chunk.heading ?? '', chunk.text].flatMap(searchTermsOf));
  const [shared = '', ...more] = asked.filter((term) => held.has(term));
  if (more.length > 0) return false;
  const title = new Set(searchTermsOf(chunk.question ?? chunk.heading?.split(' › ').at(-1) ?? ''));
  return !(title.has(shared) && (asked.length === 1 || title.size === 1));
}
