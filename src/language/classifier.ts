import { dot, type Topic, type WordSpace } from './features.ts';
import { compare, type Comparison, type Point, type Vectors } from './similarity.ts';

/*
 * Similarity finds the few topics that a message may be about, but tells close ones apart poorly.
 * So kernel ridge regression, fitted to the texts of those few, decides among them. It is as accurate
 * as one fit to all topics, and its cost does not grow with their number.
 */

// Chosen on the training and validation sets of Banking77, CLINC150 and SGD.
const MOST_RIVALS = 6;
const MOST_TEXTS_OF_A_RIVAL = 16;
const RIDGE = 0.3;
const WORD_KERNEL_SHARE = 0.15;
const REGRESSION_SHARE = 0.65;
const HINT_WEIGHT = 0.25;

/** How well a message fits each topic, from 0 to 1. */
export function classify(
  space: WordSpace,
  text: string,
  topics: Topic[],
  vectors?: Vectors,
): number[] {
  const comparison = compare(space, text, topics, vectors);
  const scored = topics.map((topic, at) => ({ topic, similarity: comparison.scores[at] ?? 0 }));
  const rivals = scored
    .filter(({ similarity }) => similarity > 0)
    .sort((a, b) => b.similarity - a.similarity)
    .slice(0, MOST_RIVALS)
    .map(({ topic }) => topic);
  const predictions = regress(comparison, rivals);
  const { ids, weights } = comparison.message.words;
  const squares = { ids, weights: weights.map((weight) => weight ** 2) };

  return scored.map(({ topic, similarity }) => {
    const predicted = Math.min(1, Math.max(0, predictions.get(topic) ?? 0));
    const score = REGRESSION_SHARE * predicted + (1 - REGRESSION_SHARE) * similarity;
    // The share of the message that only the topic's hints account for.
    const hinted = dot(squares, space.place(topic).hinted);
    return score + (1 - score) * HINT_WEIGHT * Math.sqrt(hinted);
  });
}

/** Each topic's prediction for the message, where its own texts have 1 and its rivals' texts 0. */
function regress({ message, pointsOf, cosine }: Comparison, rivals: Topic[]): Map<Topic, number> {
  const kernel = (one: Point, other: Point): number => {
    const byWords = dot(one.words, other.words);
    if (!one.embedding || !other.embedding) return byWords;
    const byEmbedding = cosine(one.embedding, other.embedding) ** 2;
    return WORD_KERNEL_SHARE * byWords + (1 - WORD_KERNEL_SHARE) * byEmbedding;
  };
  const samples = rivals.flatMap((topic) =>
    pointsOf(topic)
      .map((point) => ({ topic, point, closeness: kernel(message, point) }))
      .sort((a, b) => b.closeness - a.closeness)
      .slice(0, MOST_TEXTS_OF_A_RIVAL),
  );
  const gram = samples.map(({ point }, row) =>
    samples
      .slice(0, row + 1)
      .map((other, column) => kernel(point, other.point) + (column === row ? RIDGE : 0)),
  );
  const weights = solve(
    gram,
    samples.map(({ closeness }) => closeness),
  );
  const predictions = new Map<Topic, number>();
  for (const [at, { topic }] of samples.entries())
    predictions.set(topic, (predictions.get(topic) ?? 0) + (weights[at] ?? 0));
  return predictions;
}

/** Solves Ax = b by Cholesky's method. A is positive definite, and given by its lower triangle. */
function solve(lower: number[][], b: number[]): number[] {
  const factor: number[][] = [];
  const forward = (values: number[]): number[] => {
    const solved: number[] = [];
    for (const [at, row] of factor.entries())
      solved.push(((values[at] ?? 0) - inner(solved, row)) / (row[at] ?? 1));
    return solved;
  };
  for (const row of lower) {
    const solved = forward(row);
    // The floor matters only if rounding, or cosines cut off at 0, have cost A its definiteness.
    const pivot = Math.max((row.at(-1) ?? 0) - inner(solved, solved), RIDGE);
    factor.push([...solved, Math.sqrt(pivot)]);
  }

  const x = forward(b);
  for (const [at, row] of [...factor.entries()].reverse()) {
    const value = (x[at] = (x[at] ?? 0) / (row[at] ?? 1));
    for (let above = 0; above < at; above += 1)
      x[above] = (x[above] ?? 0) - value * (row[above] ?? 0);
  }
  return x;
}

/** Over the length of the first. */
function inner(one: number[], other: number[]): number {
  let total = 0;
  for (let at = 0; at < one.length; at += 1) total += (one[at] ?? 0) * (other[at] ?? 0);
  return total;
}
