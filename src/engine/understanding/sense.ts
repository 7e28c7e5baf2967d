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
    const cosines = group.map((vector) => dot(said, vector));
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
  return dot(sum, sum);
}

function dot(one: Float32Array, other: Float32Array): number {
  let total = 0;
  for (let at = 0; at < one.length; at += 1) total += (one[at] ?? 0) * (other[at] ?? 0);
  return total;
}
