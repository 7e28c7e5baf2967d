import { memo } from '../collections.ts';
import { dot, literalSpaceOf, type SparseVector, type Topic, type WordSpace } from './features.ts';
import type { Language } from './language.ts';

/** The embeddings that are loaded. Asking for a missing one has it loaded for the next attempt. */
export interface Vectors {
  ofMessage(text: string): Float32Array | undefined;
  /** For texts that the author wrote. The same list gives the same list. */
  ofWording(texts: string[]): Float32Array[] | undefined;
}

/** A text by its words and, if every text that it is compared with has one, by its embedding. */
export interface Point {
  words: SparseVector;
  embedding?: Float32Array;
}

/** A message beside some topics. */
export interface Comparison {
  message: Point;
  /** One for each topic, from 0 to 1. */
  scores: number[];
  pointsOf: (topic: Topic) => Point[];
  /** Of two embeddings, from 0 for unrelated texts to 1. */
  cosine: (one: Float32Array, other: Float32Array) => number;
}

// Chosen on CLINC150's training and validation sets, with all-MiniLM-L6-v2.
const CENTRE_SHARE = 0.6;
const EMBEDDING_SHARE = 0.85;
const LOOSELY_RELATED = 0.2;

/** Only this many topics, those with the nearest centres, are compared text by text. */
const MOST_NEAR_TOPICS = 64;

const MOST_CACHED = 64;
const spaces = new Map<string, { topics: Topic[]; space: WordSpace }>();

/** Scores how similar a message is to each group of texts, from 0 to 1. */
export function matcherOf(
  groups: string[][],
  language: Language,
  vectors?: Vectors,
): { scores: (message: string) => number[] } {
  const key = JSON.stringify([language.code, groups]);
  const topics = spaces.get(key)?.topics ?? groups.map((texts) => topicOf(texts));
  const space = spaces.get(key)?.space ?? literalSpaceOf(topics, language);
  if (spaces.size >= MOST_CACHED) spaces.clear();
  spaces.set(key, { topics, space });
  return { scores: (message) => compare(space, message, topics, vectors).scores };
}

export function topicOf(texts: string[], hints: string[] = []): Topic {
  return { texts: [...new Set(texts)].filter((text) => text.trim()), hints };
}

/** A topic scores by the message's cosine with its centre, and with its closest text. */
export function compare(
  space: WordSpace,
  text: string,
  topics: Topic[],
  vectors?: Vectors,
): Comparison {
  const words = space.vectorOf(text);
  const dense = vectors && embeddingsOf(text, topics, space.language, vectors);
  const chance = dense?.chance ?? 0;
  const cosine = (one: Float32Array, other: Float32Array): number =>
    aboveChance(denseDot(one, other), 1, chance);

  const scoreOf = (topic: Topic, isNear: boolean): number => {
    const mix = (centre: number, texts: () => number[]): number =>
      CENTRE_SHARE * centre + (1 - CENTRE_SHARE) * (isNear ? highest(texts()) : centre);
    const placed = space.place(topic);
    const byWords = mix(dot(words, placed.centre), () => placed.texts.map((it) => dot(words, it)));
    const own = dense?.ofTopics.get(topic);
    if (!dense || !own) return byWords;
    const byEmbedding = mix(cosineWithCentre(dense.message, own, chance), () =>
      own.map((each) => cosine(dense.message, each)),
    );
    // This keeps the scale of word scores, so that thresholds are the same with embeddings.
    const rescaled = Math.max(0, (byEmbedding - LOOSELY_RELATED) / (1 - LOOSELY_RELATED));
    return EMBEDDING_SHARE * rescaled + (1 - EMBEDDING_SHARE) * byWords;
  };
  const rough = topics.length > MOST_NEAR_TOPICS ? topics.map((it) => scoreOf(it, false)) : [];
  const near = rough.toSorted((a, b) => b - a)[MOST_NEAR_TOPICS] ?? 0;

  return {
    message: { words, embedding: dense?.message },
    scores: topics.map((topic, at) => {
      const score = rough[at];
      return score !== undefined && score <= near ? CENTRE_SHARE * score : scoreOf(topic, true);
    }),
    pointsOf: (topic) =>
      space.place(topic).texts.map((each, at) => ({
        words: each,
        embedding: dense?.ofTopics.get(topic)?.[at],
      })),
    cosine,
  };
}

interface Embeddings {
  message: Float32Array;
  ofTopics: Map<Topic, Float32Array[]>;
  /** Unrelated texts have a cosine near 0 with some models, and near 0.7 with others. */
  chance: number;
}

/** Undefined while one is missing. */
function embeddingsOf(
  text: string,
  topics: Topic[],
  { unrelatedSentences }: Language,
  vectors: Vectors,
): Embeddings | undefined {
  if (!text.trim() || topics.every(({ texts }) => texts.length === 0)) return undefined;
  const message = vectors.ofMessage(text);
  const unrelated = vectors.ofWording(unrelatedSentences);
  const ofTopics = new Map<Topic, Float32Array[]>();
  for (const topic of topics) {
    const own = vectors.ofWording(topic.texts);
    if (own) ofTopics.set(topic, own);
  }
  if (!message || !unrelated || !topics.every((topic) => ofTopics.has(topic))) return undefined;
  const { length } = unrelated;
  return { message, ofTopics, chance: (sumOf(unrelated).square / length - 1) / (length - 1) };
}

function cosineWithCentre(message: Float32Array, group: Float32Array[], chance: number): number {
  const { sum, square } = sumOf(group);
  const length = Math.sqrt(aboveChance(square, group.length ** 2, chance));
  const total = aboveChance(denseDot(message, sum), group.length, chance);
  return length > 0 ? Math.min(1, total / length) : 0;
}

/** A sum of cosines, without what that many pairs of texts would have by chance. */
function aboveChance(cosines: number, pairs: number, chance: number): number {
  return Math.max(0, (cosines - pairs * chance) / (1 - chance)) || 0;
}

const sumOf = memo((vectors: Float32Array[]) => {
  const sum = new Float32Array(vectors[0]?.length ?? 0);
  for (const vector of vectors) {
    for (let at = 0; at < sum.length; at += 1) sum[at] = (sum[at] ?? 0) + (vector[at] ?? 0);
  }
  return { sum, square: denseDot(sum, sum) };
});

function denseDot(one: Float32Array, other: Float32Array): number {
  let total = 0;
  for (let at = 0; at < one.length; at += 1) total += (one[at] ?? 0) * (other[at] ?? 0);
  return total;
}

function highest(scores: number[]): number {
  return scores.reduce((best, score) => Math.max(best, score), 0);
}
