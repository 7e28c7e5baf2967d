import { createHash } from 'node:crypto';
import type { RequestBody } from './dialect.ts';

export interface EmbeddingBody extends RequestBody {
  input: string | string[];
}

export const EMBEDDING_MODELS = ['text-embedding-3-small', 'text-embedding-3-large'];

/** What OpenAI refuses, with a token taken to be a byte. */
export function embeddingComplaints({ input }: EmbeddingBody): string[] {
  const sizes = [input].flat().map((text) => Buffer.byteLength(text));
  return [
    (sizes.length === 0 || sizes.includes(0)) && 'input cannot be an empty string.',
    sizes.length > 2048 && 'input must have at most 2048 items.',
    sizes.some((size) => size > 8192) && "This model's maximum context length is 8192 tokens.",
    sizes.reduce((sum, size) => sum + size, 0) > 300_000 && 'max 300000 tokens per request.',
  ].filter((complaint) => complaint !== false);
}

/** Counts of hashed words, so texts that share words are close. Not of unit length, nor in order. */
export function embeddingsFor({ input, model }: EmbeddingBody) {
  const data = [input].flat().map((text, index) => {
    const embedding = Array<number>(256).fill(0);
    for (const word of text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['']) {
      embedding[createHash('sha256').update(word).digest()[0]!]! += 1;
    }
    return { object: 'embedding', index, embedding };
  });
  return { object: 'list', model, data: data.reverse() };
}
