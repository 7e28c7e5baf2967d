import { webContext } from './web/context.ts';
import { findPapers, type Paper } from './web/papers.ts';

/**
 * Find scientific papers on arXiv, with their authors, abstracts and URLs.
 *
 * @param query A few keywords that must all occur, a paper's id such as 1706.03762, or a query in arXiv's syntax such as `au:hinton AND ti:capsules`.
 * @param top_k The most papers to return, from 1 to 50.
 * @param sort Which papers come first: the best matches, the newest, or the last revised.
 * @readonly
 */
export async function arxiv(
  query: string,
  top_k = 5,
  sort: 'relevance' | 'submitted' | 'updated' = 'relevance',
): Promise<{ results: Paper[] }> {
  return { results: await findPapers({ query, topK: top_k, sort }, webContext()) };
}
