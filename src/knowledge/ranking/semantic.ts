import { textWithTitle } from '../chunks.ts';
import { chunkIn, type Corpus } from '../store/corpus.ts';
import { keyOf } from '../store/segment.ts';
import type { TextsToEmbed } from '../store/vectors.ts';

/**
 * One model gives unrelated texts a cosine of 0, and another 0.7. These texts are unrelated to any
 * question, and are embedded with the chunks to measure that baseline.
 */
const UNRELATED = [
  'The heron stood in the shallows until dusk.',
  'Seventeen is the sum of the first four primes.',
  'She tuned the cello before the second movement.',
];

export function textsToEmbed(corpus: Corpus): TextsToEmbed {
  return {
    keys: [...corpus.segments.flatMap(({ segment }) => segment.keys), ...UNRELATED.map(keyOf)],
    textAt: (at) => UNRELATED[at - corpus.size] ?? textWithTitle(chunkIn(corpus, at)),
  };
}

/** For each chunk, 1 if it means the same as the question, and about 0 if it is unrelated. */
export function semanticScores(vectors: Float32Array[], question: Float32Array): Float32Array {
  if (vectors.some(({ length }) => length !== question.length)) {
    throw new Error('Its vectors have changed in length. Delete the index.');
  }
  const cosines = Float32Array.from(vectors, (vector) => dot(vector, question));
  const [, level = 0] = cosines.slice(-UNRELATED.length).sort();
  const range = Math.max(1 - level, 0.01);
  return cosines.subarray(0, -UNRELATED.length).map((cosine) => (cosine - level) / range);
}

function dot(one: Float32Array, other: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < one.length; at++) sum += (one[at] ?? 0) * (other[at] ?? 0);
  return sum;
}
