import OpenAI from 'openai';
import type { Embedder } from '../engine/ports.ts';
import { isJsonObject, parseJson, type Json } from '../json/json.ts';
import { abortable } from '../system/async.ts';
import type { Endpoint } from './endpoint.ts';
import { BrokenStream, failureOf, toModelError } from './failure.ts';
import { clientOptions } from './transport.ts';
import { prefixFor, unitVector } from './vectors.ts';

// OpenAI takes 8,192 tokens in a text and 300,000 in a request, and a token is at least a byte.
const MAX_BYTES = 8191;
const BATCH_SIZE = 32;

/** Embeddings: OpenAI's own, OpenRouter's, and those of every compatible server. */
export function openaiEmbeddings(endpoint: Endpoint): Embedder['embed'] {
  const client = new OpenAI(clientOptions(endpoint));
  const { model } = endpoint;

  async function send(input: string[], signal: AbortSignal): Promise<Float32Array[]> {
    try {
      // The SDK would ask for base64, which not every server knows.
      const request = client.embeddings.create(
        { model, input, encoding_format: 'float' },
        { signal },
      );
      return vectorsIn(parseJson(await (await request.asResponse()).text()), input.length);
    } catch (error) {
      const failure = failureOf(error);
      throw failure ? toModelError(failure, endpoint) : error;
    }
  }

  return async (texts, kind, { signal }) => {
    // An empty string is refused.
    const inputs = texts.map((text) => clipped(prefixFor(model, kind) + text) || ' ');
    const vectors: Float32Array[] = [];
    for (let at = 0; at < inputs.length; at += BATCH_SIZE) {
      const batch = inputs.slice(at, at + BATCH_SIZE);
      vectors.push(...(await abortable(signal, (inner) => send(batch, inner))));
    }
    return vectors;
  };
}

function clipped(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MAX_BYTES)).read);
}

function vectorsIn(body: Json | undefined, count: number): Float32Array[] {
  const items = isJsonObject(body) && Array.isArray(body.data) ? body.data : [];
  const vectors = items
    .filter(isJsonObject)
    .sort((a, b) => Number(a.index ?? 0) - Number(b.index ?? 0))
    .map(({ embedding }) => Float32Array.from(Array.isArray(embedding) ? embedding : [], Number));
  const isSound = (vector: Float32Array): boolean =>
    vector.length > 0 && vector.length === vectors[0]?.length && vector.every(Number.isFinite);
  if (vectors.length !== count || !vectors.every(isSound)) throw new BrokenStream('garbled');
  return vectors.map(unitVector);
}
