import type { Hit } from './hits.ts';

/**
 * The fewest hits that hold this share of the weight, in their order. Services give ranks and no
 * scores, so a hit weighs one more than the number of the query's words in it, over its rank.
 */
export function keepTopP<T extends Hit>(hits: T[], query: string, share: number): T[] {
  if (share >= 1) return hits;
  const segments = [...new Intl.Segmenter('en', { granularity: 'word' }).segment(query)];
  const words = new Set(segments.filter((s) => s.isWordLike).map((s) => s.segment.toLowerCase()));
  const weighed = hits.map((hit, index) => {
    const text = `${hit.title} ${hit.text}`.toLowerCase();
    const matches = [...words].filter((word) => text.includes(word)).length;
    return { hit, weight: (1 + matches) / (index + 1) };
  });

  let wanted = share * weighed.reduce((sum, { weight }) => sum + weight, 0);
  const kept = new Set<T>();
  for (const { hit, weight } of weighed.sort((a, b) => b.weight - a.weight)) {
    if (wanted > 0) kept.add(hit);
    wanted -= weight;
  }
  return hits.filter((hit) => kept.has(hit));
}
