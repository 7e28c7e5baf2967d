import { compileBot } from '../../src/compiler/compile.ts';
import type { Passage, Work } from '../../src/engine/ports.ts';
import type { Section } from '../../src/knowledge/document.ts';
import { createKnowledge } from '../../src/knowledge/knowledge.ts';
import type { KnowledgeOptions } from '../../src/knowledge/searcher.ts';
import { DEFAULT_LANGUAGE } from '../../src/language/packs.ts';
import type { Retrieval } from '../../src/program/bot.ts';

const work: Work = {
  signal: new AbortController().signal,
  warn: (message) => {
    // Search would go on without its model, and the figure would be another method's.
    throw new Error(message);
  },
  progress: () => undefined,
};

/** The product's search over documents that are held in memory. */
export async function searchOver(
  documents: Map<string, Section[]>,
  retrieval: Partial<Retrieval>,
  options: Pick<KnowledgeOptions, 'indexFolder' | 'encoders' | 'wordWeight'>,
): Promise<(text: string) => Promise<Passage[]>> {
  const { bot } = await compileBot({ yaml: 'kb: { type: kb agent, sources: [.] }', folder: '.' });
  const plain = bot?.agents.get('kb');
  if (plain?.type !== 'kb') throw new Error('The bot has no kb agent.');
  const agent = { ...plain, retrieval: { ...plain.retrieval, ...retrieval } };
  const found = [...documents].map(([name, sections]) => ({
    name,
    fingerprint: '',
    read: () => Promise.resolve(sections),
  }));
  const findDocuments = (): Promise<typeof found> => Promise.resolve(found);
  const library = createKnowledge({
    ...options,
    botFolder: '.',
    language: DEFAULT_LANGUAGE,
    findDocuments,
  });
  return (text) => library.search(agent, { text }, work);
}
