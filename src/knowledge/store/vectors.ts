import type { Embedder, Work } from '../../engine/ports.ts';
import { BatchWriter, type IndexFolder } from './folder.ts';
import { bytesOf, floatsIn, listIn, listPart } from './format.ts';

/** `textAt` is called only for a key whose vector is not stored. */
export interface TextsToEmbed {
  keys: string[];
  textAt(at: number): string;
}

const TEXTS_AT_ONCE = 32;

/**
 * A vector for each text, in order. They are stored by the text's hash, so an edit embeds little.
 */
export async function updateVectors(
  index: IndexFolder,
  texts: TextsToEmbed,
  embedder: Embedder,
  work: Work,
): Promise<Float32Array[]> {
  const missing = new Map(texts.keys.map((key, at) => [key, at]));
  const vectors = new Map<string, Float32Array>();
  const batch = new BatchWriter<[string, Float32Array]>(index, 'vectors', work.warn, (entries) => [
    Buffer.from(embedder.id),
    listPart(entries.map(([key]) => key)),
    Buffer.concat(entries.map(([, vector]) => bytesOf(vector))),
  ]);

  const stored = [...(await index.read('vectors', work.warn))].map(
    ([file, [id, keys, floats]]) => ({
      file,
      id: String(id),
      keys: listIn(keys),
      floats: floatsIn(floats),
    }),
  );
  const own = stored.filter(({ id }) => id === embedder.id);
  const needsMerge = BatchWriter.mergePolicy(own.map(({ keys }) => keys.length));
  for (const { file, keys, floats } of own) {
    const width = floats.length / keys.length;
    const current: [string, Float32Array][] = [];
    for (const [at, key] of keys.entries()) {
      if (missing.delete(key)) current.push([key, floats.subarray(at * width, (at + 1) * width)]);
    }
    for (const [key, vector] of current) vectors.set(key, vector);
    if (current.length === keys.length && !needsMerge(keys.length)) continue;
    for (const entry of current) await batch.add(entry, 1);
    batch.replaces(file);
  }

  const queue = [...missing];
  try {
    for (let done = 0; done < queue.length; done += TEXTS_AT_ONCE) {
      work.signal.throwIfAborted();
      work.progress('Embedding passages', done, queue.length);
      const next = queue.slice(done, done + TEXTS_AT_ONCE);
      const inputs = next.map(([, at]) => texts.textAt(at));
      const made = await embedder.embed(inputs, 'passage', work);
      for (const [at, [key]] of next.entries()) {
        const vector = made[at];
        if (!vector) throw new Error('It gave fewer vectors than it was given texts.');
        vectors.set(key, vector);
        await batch.add([key, vector], 1);
      }
    }
    // Other models' vectors are deleted last, so that a mistyped model name loses nothing.
    for (const { file, id } of stored) if (id !== embedder.id) batch.replaces(file);
  } finally {
    await batch.save();
    if (queue.length > 0) work.progress('Embedding passages', queue.length, queue.length);
  }
  return texts.keys.map((key) => vectors.get(key) ?? new Float32Array());
}
