import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { compileBot } from '../../src/compiler/compile.ts';
import type { Embedder, Reranker, Work } from '../../src/engine/ports.ts';
import { createKnowledge } from '../../src/knowledge/knowledge.ts';
import { DEFAULT_LANGUAGE } from '../../src/language/packs.ts';
import type { KbAgent, Retrieval } from '../../src/program/bot.ts';

interface Setup extends Partial<Retrieval> {
  embedder?: Embedder;
  scorer?: Reranker;
  beforeRead?: (name: string) => unknown;
}

/** A fresh library, as after a restart, over documents whose reads are counted. */
export async function libraryOver(index: string, texts: Record<string, string>, setup: Setup = {}) {
  const { bot } = await compileBot({ yaml: 'kb: { type: kb agent, sources: [.] }', folder: '.' });
  const agent = bot!.agents.get('kb') as KbAgent;
  Object.assign(agent.retrieval, setup, {
    embedding: setup.embedder && { name: 'embedder' },
    reranker: setup.scorer && { name: 'reranker' },
  });
  const reads: string[] = [];
  const warnings: string[] = [];
  const library = createKnowledge({
    botFolder: '.',
    language: DEFAULT_LANGUAGE,
    indexFolder: index,
    encoders: { embedder: () => setup.embedder!, reranker: () => setup.scorer! },
    findDocuments: async () =>
      Object.entries(texts).map(([name, text]) => ({
        name,
        fingerprint: text,
        async read() {
          await setup.beforeRead?.(name);
          reads.push(name);
          return [{ text }];
        },
      })),
  });
  const search = (text: string, more: Partial<Work> & { documents?: string[] } = {}) =>
    library.search(
      agent,
      { text, documents: more.documents },
      {
        signal: new AbortController().signal,
        warn: (message) => warnings.push(message),
        progress: () => {},
        ...more,
      },
    );
  const sources = async (...args: Parameters<typeof search>) =>
    (await search(...args)).map(({ source }) => source);
  return { search, sources, reads, warnings };
}

export const notes = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n}.md`, `Note on topic${n}.`]));

export const filesIn = (index: string) =>
  readdirSync(index, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(chunks|vectors)$/.test(name))
    .map((name) => join(index, name));

/** Knows that cars are automobiles. Unrelated texts have a cosine of 0.8, as some models give. */
export function carEmbedder(id = 'cars') {
  const embedded: string[] = [];
  const axisOf = (text: string) => (/car|automobile/.test(text) ? 1 : text.endsWith('?') ? 2 : 3);
  const embed: Embedder['embed'] = async (texts, kind) => {
    if (kind === 'passage') embedded.push(...texts);
    return texts.map((text) => Float32Array.of(0.8 ** 0.5, 0, 0, 0).with(axisOf(text), 0.2 ** 0.5));
  };
  return { id, embed, embedded };
}
