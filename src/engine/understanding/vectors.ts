import { memo } from '../../collections.ts';
import type { Vectors } from '../../language/similarity.ts';
import { ModelError } from '../errors.ts';
import type { Embedder } from '../ports.ts';
import type { Turn } from '../turn.ts';

type Cache = Map<string, Float32Array>;

/** The bots' own texts, embedded once. A message's embedding is dropped once it has been read. */
const wordingsOf = memo<Embedder, Cache>(() => new Map());
const failed = new WeakSet<Embedder>();

/**
 * Calls `read` with the bot's embeddings, if it has any. `read` is synchronous, so the embeddings
 * that it missed are loaded and it is called again, until it misses none. It must have no effects.
 */
export async function withVectors<T>(turn: Turn, read: (vectors?: Vectors) => T): Promise<T> {
  const { embedder } = turn.ports;
  if (!embedder || failed.has(embedder)) return read();
  const wording = wordingsOf(embedder);
  const messages: Cache = new Map();

  for (;;) {
    const wanted = new Map<string, Cache>();
    const lookUpIn = (cache: Cache) => (text: string) => {
      if (!cache.has(text)) wanted.set(text, cache);
      return cache.get(text);
    };
    const result = read({ ofMessage: lookUpIn(messages), ofWording: lookUpIn(wording) });
    if (wanted.size === 0) return result;
    try {
      for (const [text, cache] of wanted) {
        const [vector = new Float32Array()] = await embedder.embed([text], 'query', turn);
        cache.set(text, vector);
      }
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      if (!failed.has(embedder)) turn.warn(`Routing goes on by words alone. ${error.message}`);
      failed.add(embedder);
      return read();
    }
  }
}
