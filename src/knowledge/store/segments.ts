import type { Work } from '../../engine/ports.ts';
import type { Language } from '../../language/language.ts';
import { DEFAULT_LANGUAGE } from '../../language/packs.ts';
import { chunksOf, type Chunking } from '../chunks.ts';
import type { Document } from '../document.ts';
import { Batch } from './batch.ts';
import {
  documentAt,
  keyOf,
  partsOf,
  segmentIn,
  segmentOf,
  type ChunkedDocument,
  type Segment,
} from './segment.ts';
import type { Shelf } from './shelf.ts';

/** Raise it when the same file would give other sections, chunks or terms: all is read again. */
const RECIPE = 1;

/** Brings the stored chunks up to date with the documents, and reads only those that changed. */
export async function updateSegments(
  shelf: Shelf,
  documents: Document[],
  { chunkSize, overlap }: Chunking,
  language: Language,
  work: Work,
): Promise<Segment[]> {
  // Each language has its own terms. The default is not named, so that older indexes stay valid.
  const recipe = language === DEFAULT_LANGUAGE ? RECIPE : [RECIPE, language.code];
  const missing = new Map(
    documents.map((document) => [
      keyOf(JSON.stringify([recipe, chunkSize, overlap, document.name, document.fingerprint])),
      document,
    ]),
  );
  const segments: Segment[] = [];
  const batch = new Batch<ChunkedDocument>(shelf, 'chunks', work.warn, (chunked) => {
    const segment = segmentOf(chunked, language);
    segments.push(segment);
    return partsOf(segment);
  });

  const files = await shelf.read('chunks', work.warn);
  const stored = [...files].map(([file, parts]) => ({ file, segment: segmentIn(parts) }));
  const isScrap = Batch.scrapsAmong(stored.map(({ segment }) => segment.keys.length));
  for (const { file, segment } of stored) {
    const current = segment.stamps.flatMap((stamp, at) => (missing.delete(stamp) ? at : []));
    if (current.length === segment.stamps.length && !isScrap(segment.keys.length)) {
      segments.push(segment);
      continue;
    }
    for (const document of current.map((at) => documentAt(segment, at))) {
      await batch.add(document, document.chunks.length);
    }
    batch.replaces(file);
  }

  let done = 0;
  try {
    for (const [stamp, document] of missing) {
      work.signal.throwIfAborted();
      work.progress('Reading documents', done++, missing.size);
      const sections = await document.read(work);
      if (!sections) continue;
      const chunks = sections.flatMap((section) => chunksOf(section, { chunkSize, overlap }));
      await batch.add({ name: document.name, stamp, chunks }, chunks.length);
    }
    work.signal.throwIfAborted();
  } finally {
    await batch.save();
    if (done > 0) work.progress('Reading documents', missing.size, missing.size);
  }
  return segments;
}
