import { append, memo, shortHash } from '../collections.ts';
import type { Language } from './language.ts';
import { isMisspelling } from './values/spelling.ts';

type Features = Map<string, number>;

/** Features by their hashes, in ascending order, which makes a dot product quick. */
export interface SparseVector {
  ids: Uint32Array;
  weights: Float32Array;
}

/** Something that a message can be about. */
export interface Topic {
  /** Ways to say it. None is empty. */
  texts: string[];
  /** Texts that only mention it, such as the answer to a question. */
  hints: string[];
}

/** TF-IDF vectors, weighted by what tells a set of topics apart. Other topics can be placed in it too. */
export interface WordSpace {
  language: Language;
  vectorOf: (text: string) => SparseVector;
  place: (topic: Topic) => PlacedTopic;
}

export interface RequestSpace extends WordSpace {
  /** The text, with each typo of a word that the topics have put right. */
  respell: (text: string) => string;
}

export interface PlacedTopic {
  texts: SparseVector[];
  centre: SparseVector;
  /** 1 for each feature that only its hints have. */
  hinted: SparseVector;
}

// Chosen on CLINC150's training and validation sets, and on SGD's training set.
const STOP_WORD_WEIGHT = 0.4;
const SPELLING_WEIGHT = 0.8;
const UNKNOWN_WEIGHT = 0.6;
const PAIR_WEIGHT = 0.4;
const CONCEPT_WEIGHT = 1;
const VALUE_WEIGHT = 0.3;
const LIGHT_WEIGHT = 0.4;
const NUMBER_WEIGHT = 0.5;
/** With a few examples a topic, a word is often rare only by chance. */
const REQUEST_IDF_POWER = 0.5;

const NUMBER = /(?<![\p{L}\p{N}])\p{N}[\p{L}\p{N}]*/gu;
/** A word with a capital that no start of a sentence explains. */
const NAME = /(?<=[\p{L}\p{N},] )\p{Lu}\p{L}+/gu;

/** A space in which every word counts, and only for itself. */
export function literalSpaceOf(topics: Topic[], language: Language): WordSpace {
  return spaceOf(topics, language, 1, (text) => wordFeaturesOf(text, language));
}

/** A space for requests. Synonyms and word order count, and names and numbers count for little. */
export function requestSpaceOf(topics: Topic[], language: Language): RequestSpace {
  const { wordsOf, stem, isStopWord, requests } = language;
  const valuesIn = (text: string): Set<string> => {
    const names = requests.capitalisesOnlyNames ? text.match(NAME) : null;
    return new Set(wordsOf([...(names ?? []), ...(text.match(NUMBER) ?? [])].join(' ')));
  };
  const plainWordsOf = (text: string): string[] => {
    const values = valuesIn(text);
    return wordsOf(text).filter((word) => !values.has(word));
  };
  const vocabulary = new Set(
    topics.flatMap(({ texts, hints }) => [
      ...texts.flatMap(plainWordsOf),
      ...hints.flatMap(wordsOf),
    ]),
  );

  const stems = new Set([...vocabulary].map(stem));
  const byInitial = new Map<string, string[]>();
  for (const word of vocabulary) append(byInitial, word.charAt(0), word);
  const respelt = (typed: string): string => {
    const meant = stems.has(stem(typed)) ? [] : (byInitial.get(typed.charAt(0)) ?? []);
    const [only, other] = meant.filter((word) => isMisspelling(typed, word));
    return only !== undefined && other === undefined ? only : typed;
  };

  const space = spaceOf(topics, language, REQUEST_IDF_POWER, (text) => {
    const words = wordsOf(text);
    const values = valuesIn(text);
    const isValue = (word: string): boolean => values.has(word) && !vocabulary.has(word);
    const weights = words.map((word): number =>
      isValue(word) ? VALUE_WEIGHT : requests.isLight(word) ? LIGHT_WEIGHT : 1,
    );
    const mentions = requests.mentionsIn(words);
    // A concept takes most of the weight of its words, so that its other words match nearly as well.
    for (const { start, end } of mentions) weights.fill(LIGHT_WEIGHT, start, end);

    const features = wordFeaturesOf(text, language, weights);
    for (const { concept } of mentions) features.set(`=${concept.name}`, CONCEPT_WEIGHT);
    if (/\p{N}/u.test(text)) features.set('=0', NUMBER_WEIGHT);
    for (const [at, word] of words.entries()) {
      const previous = words[at - 1];
      if (previous === undefined) continue;
      const weight = Math.min(weights[at - 1] ?? 1, weights[at] ?? 1);
      const isEmpty = isStopWord(previous) && isStopWord(word);
      const pair = `${stem(previous)} ${stem(word)}`;
      features.set(pair, PAIR_WEIGHT * (isEmpty ? STOP_WORD_WEIGHT : weight));
    }
    return features;
  });
  return {
    ...space,
    respell: (text) => text.replace(/(?<!\p{L})\p{Ll}{4,20}(?!\p{L})/gu, respelt),
  };
}

function spaceOf(
  topics: Topic[],
  language: Language,
  idfPower: number,
  featuresOf: (text: string) => Features,
): WordSpace {
  const textFeaturesOf = memo(({ texts }: Topic) => texts.map(featuresOf));
  const topicCounts: Features = new Map();
  for (const topic of topics) {
    for (const feature of sum(textFeaturesOf(topic)).keys())
      topicCounts.set(feature, (topicCounts.get(feature) ?? 0) + 1);
  }
  const idf = (feature: string): number => {
    const count = topicCounts.get(feature);
    // An unknown word is a sign of another subject. An unknown pair of words is not.
    if (count === undefined) return feature.includes(' ') ? 0 : UNKNOWN_WEIGHT;
    return Math.log(1 + (topics.length + 1) / count) / Math.log(topics.length + 2);
  };
  const weighted = (features: Features): Features =>
    unit(
      new Map(
        [...features].map(([feature, weight]) => [feature, weight * idf(feature) ** idfPower]),
      ),
    );

  return {
    language,
    vectorOf: (text) => packed(weighted(featuresOf(text))),
    place: memo((topic: Topic) => {
      const texts = textFeaturesOf(topic).map(weighted);
      const centre = unit(sum(texts));
      const hinted = [...sum(topic.hints.map(featuresOf)).keys()].filter(
        (feature) => !centre.has(feature) && !language.isStopWord(feature),
      );
      return {
        texts: texts.map(packed),
        centre: packed(centre),
        hinted: packed(new Map(hinted.map((feature) => [feature, 1]))),
      };
    }),
  };
}

/** A text's stems, and its runs of four letters, most of which survive a typo. */
function wordFeaturesOf(text: string, language: Language, weights: number[] = []): Features {
  const terms = new Set(language.termsOf(text));
  const features: Features = new Map();
  for (const [index, word] of language.wordsOf(text).entries()) {
    const stem = language.stem(word);
    const weight = weights[index] ?? 1;
    features.set(stem, terms.has(stem) ? weight : STOP_WORD_WEIGHT);
    const runs = terms.has(stem) && word.length > 3 ? word.length - 1 : 0;
    const padded = `<${word}>`;
    for (let at = 0; at < runs; at += 1) {
      features.set(`#${padded.slice(at, at + 4)}`, (weight * SPELLING_WEIGHT) / Math.sqrt(runs));
    }
  }
  return features;
}

function packed(features: Features): SparseVector {
  const byId = new Map<number, number>();
  for (const [feature, weight] of features) byId.set(parseInt(shortHash(feature), 36), weight);
  const ids = Uint32Array.from(byId.keys()).sort();
  return { ids, weights: Float32Array.from(ids, (id) => byId.get(id) ?? 0) };
}

export function dot(one: SparseVector, other: SparseVector): number {
  let total = 0;
  for (let left = 0, right = 0; left < one.ids.length && right < other.ids.length;) {
    const order = (one.ids[left] ?? 0) - (other.ids[right] ?? 0);
    if (order === 0) total += (one.weights[left] ?? 0) * (other.weights[right] ?? 0);
    if (order <= 0) left += 1;
    if (order >= 0) right += 1;
  }
  return total;
}

function sum(vectors: Features[]): Features {
  const total: Features = new Map();
  for (const vector of vectors) {
    for (const [feature, weight] of vector) total.set(feature, (total.get(feature) ?? 0) + weight);
  }
  return total;
}

function unit(vector: Features): Features {
  const square = [...vector.values()].reduce((total, weight) => total + weight ** 2, 0);
  const length = Math.sqrt(square) || 1;
  return new Map([...vector].map(([feature, weight]) => [feature, weight / length]));
}
