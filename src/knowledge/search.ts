import type { Passage } from '../engine/ports.ts';
import { termsOf } from '../spec/terms.ts';
import type { Chunk } from './chunks.ts';

export interface Index {
  entries: { chunk: Chunk; terms: Set<string>; title: Set<string> }[];
  /** How many chunks hold each term. */
  holders: Map<string, number>;
}

const MOST_PASSAGES = 4;
/** So few chunks all go to the model, which finds an answer that shares no word with the question. */
const FEW_ENOUGH_FOR_ALL = 8;

export function indexOf(chunks: Chunk[]): Index {
  const holders = new Map<string, number>();
  const entries = chunks.map((chunk) => {
    const title = new Set(termsOf(chunk.question ?? chunk.heading ?? ''));
    const terms = new Set([...title, ...termsOf(chunk.text)]);
    for (const term of terms) holders.set(term, (holders.get(term) ?? 0) + 1);
    return { chunk, terms, title };
  });
  return { entries, holders };
}

export function search({ entries, holders }: Index, question: string): Passage[] {
  const asked = [...new Set(termsOf(question))];
  const weigh = (terms: string[]): number =>
    terms.reduce((sum, term) => sum + Math.log(1 + entries.length / (holders.get(term) ?? 1)), 0);
  const shared = (terms: Set<string>): number => weigh(asked.filter((term) => terms.has(term)));
  const whole = weigh(asked) || 1;

  const ranked = entries
    .map(({ chunk: { text, source, question }, terms, title }): Passage => {
      const titleFit = (2 * shared(title)) / (whole + weigh([...title]));
      // One word in common is chance, unless it is what the chunk is about.
      const isChance = titleFit === 0 && asked.filter((term) => terms.has(term)).length < 2;
      const score = (isChance ? 0.4 : 0.8) * (shared(terms) / whole) + 0.2 * titleFit;
      return { text, source, score, ...(question !== undefined && { question }) };
    })
    .sort((a, b) => b.score - a.score);
  if (ranked.length <= FEW_ENOUGH_FOR_ALL) return ranked;
  return ranked.filter(({ score }) => score > 0).slice(0, MOST_PASSAGES);
}
