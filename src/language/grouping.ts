import { requestSpaceOf, type SparseVector } from './features.ts';
import type { Language } from './language.ts';
import { topicOf } from './similarity.ts';

/** The least mean cosine with a group's texts. Chosen on CLINC150's validation set. */
const SIMILAR = 0.2;

/**
 * Puts each text with those before it that it is most like, and yields that group's number. It is
 * lazy, so that the caller can pause it or stop it.
 */
export function* groupsOf(texts: string[], language: Language): Generator<number> {
  const { vectorOf } = requestSpaceOf(
    texts.map((text) => topicOf([text])),
    language,
  );
  const sizes: number[] = [];
  /** For each feature, its total weight in each group that has it. */
  const totals = new Map<number, Map<number, number>>();

  function nearest({ ids, weights }: SparseVector): number | undefined {
    const sums = new Float64Array(sizes.length);
    ids.forEach((id, at) => {
      for (const [group, total] of totals.get(id) ?? [])
        sums[group] = (sums[group] ?? 0) + total * (weights[at] ?? 0);
    });
    const means = sums.map((sum, group) => sum / (sizes[group] ?? 1));
    const best = means.reduce((most, mean) => Math.max(most, mean), 0);
    return best >= SIMILAR ? means.indexOf(best) : undefined;
  }

  for (const text of texts) {
    const vector = vectorOf(text);
    const group = nearest(vector) ?? sizes.length;
    sizes[group] = (sizes[group] ?? 0) + 1;
    vector.ids.forEach((id, at) => {
      const byGroup = totals.get(id) ?? new Map<number, number>();
      totals.set(id, byGroup.set(group, (byGroup.get(group) ?? 0) + (vector.weights[at] ?? 0)));
    });
    yield group;
  }
}
