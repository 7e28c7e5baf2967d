import type { Knowledge } from '../engine/ports.ts';
import type { KbAgent } from '../program/bot.ts';
import type { KnowledgeOptions, Searcher } from './searcher.ts';

/** The knowledge of one bot. Nothing is loaded or read until a kb agent is asked. */
export function createKnowledge(options: KnowledgeOptions): Knowledge {
  const searchers = new Map<KbAgent, Searcher>();
  return {
    async search(agent, query, work) {
      const { createSearcher } = await import('./searcher.ts');
      const search = searchers.get(agent) ?? createSearcher(agent, options);
      searchers.set(agent, search);
      return search(query, work);
    },
  };
}
