import { join } from 'node:path';
import type { Embedder, Knowledge, Passage, Reranker, Work } from '../engine/ports.ts';
import type { Language } from '../language/language.ts';
import type { KbAgent } from '../program/bot.ts';
import type { ModelChoice } from '../program/settings.ts';
import { chunksOf, wordingOf } from './chunks.ts';
import { corpusOf, type Corpus } from './corpus.ts';
import type { Document } from './document.ts';
import { optionalModel } from './optional-model.ts';
import { filterOf } from './ranking/filter.ts';
import { matchMeaning, textsToEmbed } from './ranking/meaning.ts';
import { rank } from './ranking/rank.ts';
import { select } from './ranking/select.ts';
import { shareWork } from './shared-work.ts';
import type { findDocuments } from './sources/find.ts';
import { keyOf, segmentOf } from './store/segment.ts';
import { updateSegments } from './store/segments.ts';
import { Shelf } from './store/shelf.ts';
import { updateVectors } from './store/vectors.ts';

export interface LibraryOptions {
  botFolder: string;
  /** The language of the documents. */
  language: Language;
  /** For the agents that name none. */
  indexFolder: string;
  findDocuments: typeof findDocuments;
  encoders: {
    embedder(choice: ModelChoice): Embedder;
    reranker(choice: ModelChoice): Reranker;
  };
  /** What words count for beside embeddings. At 0, a benchmark measures embeddings alone. */
  wordWeight?: number;
}

export type Searcher = (
  query: Parameters<Knowledge['search']>[1],
  work: Work,
) => Promise<Passage[]>;

/** How many passages get a closer look, and the reranker's, unless `topK` is more. */
const SHORTLIST = 20;

/** The search of one kb agent. Its index is brought up to date at the first question. */
export function createSearcher(agent: KbAgent, options: LibraryOptions): Searcher {
  const { retrieval } = agent;
  const { encoders, language, wordWeight } = options;
  const readable = agent.name.replace(/[^\w-]+/g, '-').slice(0, 40);
  const folder = join(
    retrieval.index ?? options.indexFolder,
    `${readable}-${keyOf(agent.name).slice(0, 6)}`,
  );
  const shelf = new Shelf(folder);
  const isOwn = filterOf(retrieval.documents);

  const openCorpus = shareWork(async (work): Promise<Corpus> => {
    const pairs = agent.faq.flatMap(({ question, answer }) =>
      chunksOf({ question, text: answer }, retrieval),
    );
    const faq = segmentOf([{ name: 'faq', stamp: '', chunks: pairs }], language);
    if (agent.sources.length === 0) return corpusOf([faq]);
    const cacheFolder = join(folder, 'pages');
    const where = {
      folder: options.botFolder,
      crawl: retrieval.crawl,
      cacheFolder,
      indexFolder: folder,
    };
    const found: Document[][] = [];
    for (const source of agent.sources)
      found.push(await options.findDocuments(source, where, work));
    // A search that was cut short must not pass for documents that were deleted.
    work.signal.throwIfAborted();
    return corpusOf([
      faq,
      ...(await updateSegments(shelf, found.flat(), retrieval, language, work)),
    ]);
  });

  const openVectors = shareWork(async (work) => {
    if (!retrieval.embedding) return undefined;
    const embedder = encoders.embedder(retrieval.embedding);
    const texts = textsToEmbed(await openCorpus(work));
    return { embedder, vectors: await updateVectors(shelf, texts, embedder, work) };
  });

  async function meaningOf(question: string, work: Work): Promise<Float32Array | undefined> {
    const opened = await openVectors(work);
    const [vector] = (await opened?.embedder.embed([question], 'query', work)) ?? [];
    return opened && vector && matchMeaning(opened.vectors, vector);
  }

  async function rerank(question: string, passages: Passage[], work: Work): Promise<Passage[]> {
    if (!retrieval.reranker || passages.length === 0) return passages;
    const reranker = encoders.reranker(retrieval.reranker);
    const scores = await reranker.score(question, passages.map(wordingOf), work);
    return passages
      .map((passage, at) => ({ ...passage, score: scores[at] ?? 0 }))
      .sort((one, other) => other.score - one.score);
  }

  const tryEmbedder = optionalModel(
    (reason) => `The embedding model of "${agent.name}" failed, so it searches by words: ${reason}`,
  );
  const tryReranker = optionalModel(
    (reason) => `The reranker of "${agent.name}" failed, so it searches without: ${reason}`,
  );

  return async ({ text: question, documents = [] }, work) => {
    const corpus = await openCorpus(work);
    if (corpus.size === 0 || question.trim() === '') return [];
    const isAsked = filterOf(documents);
    const ranked = rank(corpus, {
      question,
      language,
      meaning: await tryEmbedder(work, () => meaningOf(question, work)),
      wordWeight,
      admits: (name) => isOwn(name) && isAsked(name),
      count: Math.max(SHORTLIST, retrieval.topK),
    });
    const reranked = await tryReranker(work, () => rerank(question, ranked, work));
    return select(reranked ?? ranked, retrieval, corpus.size);
  };
}
