import type { Chunk } from '../chunks.ts';
import { chunkAt, type Segment } from './segment.ts';

/** All the chunks of one kb agent, numbered from 0 through its segments. */
export interface Corpus {
  size: number;
  meanLength: number;
  segments: { segment: Segment; first: number }[];
  /** In the order of their chunks. `end` is exclusive. */
  documents: { name: string; start: number; end: number }[];
}

export function corpusOf(all: Segment[]): Corpus {
  const corpus: Corpus = { size: 0, meanLength: 0, segments: [], documents: [] };
  let length = 0;
  for (const segment of all) {
    const first = corpus.size;
    const startOf = (at: number): number => first + (segment.chunkStarts[at] ?? 0);
    corpus.segments.push({ segment, first });
    for (const [at, name] of segment.names.entries()) {
      corpus.documents.push({ name, start: startOf(at), end: startOf(at + 1) });
    }
    corpus.size += segment.lengths.length;
    length += segment.lengths.reduce((sum, each) => sum + each, 0);
  }
  return { ...corpus, meanLength: length / corpus.size || 1 };
}

export function chunkIn({ segments }: Corpus, at: number): Chunk {
  const holder = segments.findLast(({ first }) => first <= at);
  if (!holder) throw new RangeError(`There is no chunk ${at}.`);
  return chunkAt(holder.segment, at - holder.first);
}
