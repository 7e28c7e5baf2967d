import { memo } from '../../collections.ts';
import type { Vectors } from '../../language/similarity.ts';
import { ModelError } from '../errors.ts';
import type { Embedder } from '../ports.ts';
import type { Turn } from '../turn.ts';

type Known = Map<string, Float32Array>;

/** The bots' own texts, embedded once. A message is kept no longer than its reading. */
const wordingsOf = memo<Embedder, Known>(() => new Map());
const failed = new WeakSet<Embedder>();

/**
 * Runs a reading with the bot's embeddings, if it has any. A reading can't wait, so it is run
 * again with what it asked for, until it asks for nothing new. It must have no effects.
 */
export async function withVectors<T>(turn: Turn, read: (vectors?: Vectors) => T): Promise<T> {
  const { embedder } = turn.ports;
  if (!embedder || failed.has(embedder)) return read();
  const wording = wordingsOf(embedder);
  const messages: Known = new Map();

  for (;;) {
    const wanted = new Map<string, Known>();
    const lookUpIn = (known: Known) => (text: string) => {
      if (!known.has(text)) wanted.set(text, known);
      return known.get(text);
    };
    const result = read({ ofMessage: lookUpIn(messages), ofWording: lookUpIn(wording) });
    if (wanted.size === 0) return result;
    try {
      for (const [text, known] of wanted) {
        const [vector = new Float32Array()] = await embedder.embed([text], 'query', turn);
        known.set(text, vector);
      }
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      if (!failed.has(embedder)) turn.warn(`Routing goes on by words alone. ${error.message}`);
      failed.add(embedder);
      return read();
    }
  }
}
