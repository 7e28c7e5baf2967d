import type { Knowledge, Passage, Warn } from '../engine/ports.ts';
import type { KbAgent } from '../spec/bot.ts';
import { indexOf, search, type Index } from './search.ts';
import { readSource } from './text-files.ts';

/** The knowledge of one bot. Each kb agent's is read at its first question. */
export function createLibrary(botFolder: string): Knowledge {
  const indexes = new Map<KbAgent, Promise<Index>>();

  async function read(agent: KbAgent, warn: Warn): Promise<Index> {
    const faq = agent.faq.map(({ question, answer }) => ({
      question,
      text: answer,
      source: 'faq',
    }));
    const documents = await Promise.all(
      agent.sources.map((each) => readSource(each, botFolder, warn)),
    );
    return indexOf([...faq, ...documents.flat()]);
  }

  return {
    async search(agent, { text: question }, { warn }): Promise<Passage[]> {
      const index = indexes.get(agent) ?? read(agent, warn);
      indexes.set(agent, index);
      return search(await index, question);
    },
  };
}
