import { append } from '../collections.ts';
import type { Language } from './language.ts';

/** Scores how similar a message is to texts, from 0 to 1. */
export interface Matcher {
  /** One score for each of the groups of texts that it was made from. */
  scores(message: string): number[];
  /** The score for one more text, on the same scale. */
  compare(message: string, text: string): number;
}

/** The embeddings that are loaded. Asking for a missing one has it loaded for the next attempt. */
export interface Vectors {
  ofMessage(text: string): Float32Array | undefined;
  /** For a text that the author wrote. */
  ofWording(text: string): Float32Array | undefined;
}

/** How similar a message is to a group of texts as a whole, and to the closest text in it. */
interface Similarity {
  whole: number;
  closest: number;
}

type SparseVector = Map<string, number>;

// Chosen on CLINC150's training and validation sets, with three examples for each agent.
const STOP_WORD_WEIGHT = 0.4;
const SPELLING_WEIGHT = 0.8;
const UNKNOWN_WEIGHT = 0.6;
const WHOLE_GROUP_SHARE = 0.6;
// Chosen on the same sets, with ten examples and all-MiniLM-L6-v2.
const EMBEDDING_SHARE = 0.85;
const LOOSELY_RELATED = 0.2;

const MOST_CACHED = 64;
const matchers = new Map<string, Matcher>();

/** Scores by words and, if there are `vectors`, by embeddings too. */
export function matcherOf(groups: string[][], language: Language, vectors?: Vectors): Matcher {
  const key = JSON.stringify([language.code, groups]);
  const words = matchers.get(key) ?? wordMatcherOf(groups, language);
  if (matchers.size >= MOST_CACHED) matchers.clear();
  matchers.set(key, words);
  return withEmbeddings(words, groups, language, vectors);
}

export function withEmbeddings(
  words: Matcher,
  groups: string[][],
  language: Language,
  vectors?: Vectors,
): Matcher {
  if (!vectors) return words;
  return {
    scores(message) {
      const similarities = embeddingSimilarities(message, groups, language, vectors);
      return words.scores(message).map((score, at) => blend(score, similarities?.[at]));
    },
    compare: (message, text) =>
      blend(
        words.compare(message, text),
        embeddingSimilarities(message, [[text]], language, vectors)?.[0],
      ),
  };
}

/** Keeps the scale of word scores, so that thresholds are the same with embeddings. */
function blend(byWords: number, similarity: Similarity | undefined): number {
  if (!similarity) return byWords;
  const byEmbedding = Math.max(0, (scoreOf(similarity) - LOOSELY_RELATED) / (1 - LOOSELY_RELATED));
  return EMBEDDING_SHARE * byEmbedding + (1 - EMBEDDING_SHARE) * byWords;
}

function scoreOf({ whole, closest }: Similarity): number {
  return WHOLE_GROUP_SHARE * whole + (1 - WHOLE_GROUP_SHARE) * closest;
}

/** Scores by the cosine of TF-IDF vectors. */
export function wordMatcherOf(groups: string[][], language: Language): Matcher {
  const features = groups.map((texts) => texts.map((text) => featuresOf(text, language)));
  const groupCounts = sum(
    features.map((group) => new Map([...sum(group).keys()].map((key) => [key, 1]))),
  );
  const idf = (feature: string): number => {
    const count = groupCounts.get(feature);
    if (count === undefined) return UNKNOWN_WEIGHT;
    return Math.log(1 + (groups.length + 1) / count) / Math.log(groups.length + 2);
  };
  const weighted = (vector: SparseVector): SparseVector =>
    unit(new Map([...vector].map(([feature, weight]) => [feature, weight * idf(feature)])));
  const weightedGroups = features.map((group) => group.map(weighted));
  const dotEachGroup = indexed(weightedGroups.map((group) => unit(sum(group))));
  const dotEachText = indexed(weightedGroups.flat());

  return {
    scores(message) {
      const given = weighted(featuresOf(message, language));
      const [wholes, texts] = [dotEachGroup(given), dotEachText(given)];
      let end = 0;
      return groups.map(({ length }, at) => {
        let closest = 0;
        for (const last = end + length; end < last; end += 1)
          closest = Math.max(closest, texts[end] ?? 0);
        return scoreOf({ whole: wholes[at] ?? 0, closest });
      });
    },
    compare: (message, text) =>
      dot(weighted(featuresOf(message, language)), weighted(featuresOf(text, language))),
  };
}

/** An inverted index. It gives a vector's dot product with each of these vectors. */
function indexed(vectors: SparseVector[]): (other: SparseVector) => Float64Array {
  const postings = new Map<string, { at: number; weight: number }[]>();
  for (const [at, vector] of vectors.entries()) {
    for (const [feature, weight] of vector) append(postings, feature, { at, weight });
  }
  const count = vectors.length;
  return (other) => {
    const totals = new Float64Array(count);
    for (const [feature, given] of other) {
      for (const { at, weight } of postings.get(feature) ?? [])
        totals[at] = (totals[at] ?? 0) + given * weight;
    }
    return totals;
  };
}

/** A text's stems, and its runs of four letters, most of which survive a typo. */
function featuresOf(text: string, language: Language): SparseVector {
  const terms = new Set(language.termsOf(text));
  const features: SparseVector = new Map();
  for (const word of language.wordsOf(text)) {
    const stem = language.stem(word);
    features.set(stem, terms.has(stem) ? 1 : STOP_WORD_WEIGHT);
    const runs = terms.has(stem) && word.length > 3 ? word.length - 1 : 0;
    for (let at = 0; at < runs; at += 1) {
      features.set(`#${`<${word}>`.slice(at, at + 4)}`, SPELLING_WEIGHT / Math.sqrt(runs));
    }
  }
  return features;
}

function sum(vectors: SparseVector[]): SparseVector {
  const total: SparseVector = new Map();
  for (const vector of vectors) {
    for (const [feature, weight] of vector) total.set(feature, (total.get(feature) ?? 0) + weight);
  }
  return total;
}

function dot(one: SparseVector, other: SparseVector): number {
  let total = 0;
  for (const [feature, weight] of one) total += weight * (other.get(feature) ?? 0);
  return total;
}

function unit(vector: SparseVector): SparseVector {
  const length = Math.sqrt(dot(vector, vector));
  return new Map([...vector].map(([feature, weight]) => [feature, weight / length]));
}

/**
 * The similarity to each group, or undefined while an embedding is missing. Unrelated texts have a
 * cosine near 0 with some models and near 0.7 with others, so that level is measured and removed.
 */
function embeddingSimilarities(
  message: string,
  groups: string[][],
  language: Language,
  vectors: Vectors,
): Similarity[] | undefined {
  if (!message.trim() || groups.every((texts) => texts.length === 0)) return undefined;
  const given = vectors.ofMessage(message);
  const all = [language.unrelatedSentences, ...groups].map((texts) =>
    texts.filter((text) => text.trim()).map((text) => vectors.ofWording(text)),
  );
  if (!given || !all.every(isComplete)) return undefined;

  const [unrelated = [], ...members] = all;
  const chance = (squareOfSum(unrelated) / unrelated.length - 1) / (unrelated.length - 1);
  const aboveChance = (cosines: number, pairs: number): number =>
    Math.max(0, (cosines - pairs * chance) / (1 - chance)) || 0;
  return members.map((group) => {
    const cosines = group.map((vector) => denseDot(given, vector));
    const total = cosines.reduce((sum, cosine) => sum + cosine, 0);
    const length = Math.sqrt(aboveChance(squareOfSum(group), group.length ** 2));
    return {
      whole: length > 0 ? Math.min(1, aboveChance(total, group.length) / length) : 0,
      closest: aboveChance(Math.max(0, ...cosines), 1),
    };
  });
}

function isComplete(group: (Float32Array | undefined)[]): group is Float32Array[] {
  return !group.includes(undefined);
}

function squareOfSum(vectors: Float32Array[]): number {
  const sum = new Float32Array(vectors[0]?.length ?? 0);
  for (const vector of vectors) {
    for (let at = 0; at < sum.length; at += 1) sum[at] = (sum[at] ?? 0) + (vector[at] ?? 0);
  }
  return denseDot(sum, sum);
}

function denseDot(one: Float32Array, other: Float32Array): number {
  let total = 0;
  for (let at = 0; at < one.length; at += 1) total += (one[at] ?? 0) * (other[at] ?? 0);
  return total;
}
