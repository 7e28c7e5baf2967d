import { stemmer } from 'stemmer';
import { termsOf, wordsOf } from './terms.ts';

/** Tells how well a message fits, from 0 to 1, by its words and, given embeddings, its sense. */
export interface Matcher {
  /** For each of the groups of texts that it was made from. */
  scores(message: string): number[];
  /** For one more text, on the same scale. */
  compare(message: string, text: string): number;
}

type Vector = Map<string, number>;

// Chosen on CLINC150's training and validation sets, with three examples for each agent.
const FILLER_WEIGHT = 0.4;
const SPELLING_WEIGHT = 0.8;
const UNKNOWN_WEIGHT = 0.6;
const WHOLE_GROUP_SHARE = 0.6;
// Chosen on the same sets, with ten examples and all-MiniLM-L6-v2.
const SENSE_SHARE = 0.85;
const LOOSELY_RELATED = 0.2;

const MOST_CACHED = 64;
const matchers = new Map<string, Matcher>();

export function matcherOf(groups: string[][], vectors?: Vectors): Matcher {
  const key = JSON.stringify(groups);
  const words = matchers.get(key) ?? wordMatcherOf(groups);
  if (matchers.size >= MOST_CACHED) matchers.clear();
  matchers.set(key, words);
  return withSense(words, groups, vectors);
}

export function withSense(words: Matcher, groups: string[][], vectors?: Vectors): Matcher {
  if (!vectors) return words;
  return {
    scores(message) {
      const senses = likenesses(message, groups, vectors);
      return words.scores(message).map((score, at) => blend(score, senses?.[at]));
    },
    compare: (message, text) =>
      blend(words.compare(message, text), likenesses(message, [[text]], vectors)?.[0]),
  };
}

/** On the scale of words alone, so that the same thresholds hold for both. */
function blend(byWords: number, likeness: Likeness | undefined): number {
  if (!likeness) return byWords;
  const bySense = Math.max(0, (fitOf(likeness) - LOOSELY_RELATED) / (1 - LOOSELY_RELATED));
  return SENSE_SHARE * bySense + (1 - SENSE_SHARE) * byWords;
}

function fitOf({ whole, closest }: Likeness): number {
  return WHOLE_GROUP_SHARE * whole + (1 - WHOLE_GROUP_SHARE) * closest;
}

/** By the cosine of TF-IDF vectors. */
export function wordMatcherOf(groups: string[][]): Matcher {
  const features = groups.map((texts) => texts.map(featuresOf));
  const holders = sum(
    features.map((group) => new Map([...sum(group).keys()].map((key) => [key, 1]))),
  );
  const rarity = (feature: string): number => {
    const count = holders.get(feature);
    if (count === undefined) return UNKNOWN_WEIGHT;
    return Math.log(1 + (groups.length + 1) / count) / Math.log(groups.length + 2);
  };
  const weighed = (vector: Vector): Vector =>
    unit(new Map([...vector].map(([feature, weight]) => [feature, weight * rarity(feature)])));
  const weighedGroups = features.map((group) => group.map(weighed));
  const dotEachGroup = indexed(weighedGroups.map((group) => unit(sum(group))));
  const dotEachText = indexed(weighedGroups.flat());

  return {
    scores(message) {
      const said = weighed(featuresOf(message));
      const [wholes, texts] = [dotEachGroup(said), dotEachText(said)];
      let end = 0;
      return groups.map(({ length }, at) => {
        let closest = 0;
        for (const last = end + length; end < last; end += 1)
          closest = Math.max(closest, texts[end] ?? 0);
        return fitOf({ whole: wholes[at] ?? 0, closest });
      });
    },
    compare: (message, text) => dot(weighed(featuresOf(message)), weighed(featuresOf(text))),
  };
}

/** Gives a vector's dot product with each of these, visiting only those that share a feature. */
function indexed(vectors: Vector[]): (other: Vector) => Float64Array {
  const holders = new Map<string, { at: number; weight: number }[]>();
  for (const [at, vector] of vectors.entries()) {
    for (const [feature, weight] of vector) {
      const list = holders.get(feature) ?? [];
      list.push({ at, weight });
      holders.set(feature, list);
    }
  }
  const count = vectors.length;
  return (other) => {
    const totals = new Float64Array(count);
    for (const [feature, given] of other) {
      for (const { at, weight } of holders.get(feature) ?? [])
        totals[at] = (totals[at] ?? 0) + given * weight;
    }
    return totals;
  };
}

/** A text's stems, and runs of four letters, which survive a typing slip. */
function featuresOf(text: string): Vector {
  const telling = new Set(termsOf(text));
  const features: Vector = new Map();
  for (const word of wordsOf(text)) {
    const stem = stemmer(word);
    features.set(stem, telling.has(stem) ? 1 : FILLER_WEIGHT);
    const runs = telling.has(stem) && word.length > 3 ? word.length - 1 : 0;
    for (let at = 0; at < runs; at += 1) {
      features.set(`#${`<${word}>`.slice(at, at + 4)}`, SPELLING_WEIGHT / Math.sqrt(runs));
    }
  }
  return features;
}

function sum(vectors: Vector[]): Vector {
  const total: Vector = new Map();
  for (const vector of vectors) {
    for (const [feature, weight] of vector) total.set(feature, (total.get(feature) ?? 0) + weight);
  }
  return total;
}

function dot(one: Vector, other: Vector): number {
  let total = 0;
  for (const [feature, weight] of one) total += weight * (other.get(feature) ?? 0);
  return total;
}

function unit(vector: Vector): Vector {
  const length = Math.sqrt(dot(vector, vector));
  return new Map([...vector].map(([feature, weight]) => [feature, weight / length]));
}

/** The embeddings that are at hand. Asking for one that isn't has it fetched for the next reading. */
export interface Vectors {
  ofMessage(text: string): Float32Array | undefined;
  /** For what the author wrote. */
  ofWording(text: string): Float32Array | undefined;
}

/** How alike a message is to a group of texts, with 0 for unrelated and 1 for the same. */
export interface Likeness {
  whole: number;
  closest: number;
}

/** Unrelated texts have a cosine near 0 with some models and near 0.7 with others. These tell. */
const UNRELATED = [
  'the river froze early that winter',
  'add two eggs and stir',
  'who wrote this symphony',
  'my printer needs a new driver',
  'quarterly profits fell again',
  'he scored in the last minute',
];

/** For each group, by embeddings. Undefined while any of them is missing. */
export function likenesses(
  message: string,
  groups: string[][],
  vectors: Vectors,
): Likeness[] | undefined {
  if (!message.trim() || groups.every((texts) => texts.length === 0)) return undefined;
  const said = vectors.ofMessage(message);
  const all = [UNRELATED, ...groups].map((texts) =>
    texts.filter((text) => text.trim()).map((text) => vectors.ofWording(text)),
  );
  if (!said || !all.every(isComplete)) return undefined;

  const [unrelated = [], ...members] = all;
  const chance = (squareOfSum(unrelated) / unrelated.length - 1) / (unrelated.length - 1);
  const aboveChance = (cosines: number, pairs: number): number =>
    Math.max(0, (cosines - pairs * chance) / (1 - chance)) || 0;
  return members.map((group) => {
    const cosines = group.map((vector) => denseDot(said, vector));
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
