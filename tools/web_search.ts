import { webContext } from './web/context.ts';
import { search, type SearchResult } from './web/search.ts';

/**
 * Search the web. Each result has a title, a URL and some text.
 *
 * @param query What to search for.
 * @param top_k The most results to return: 1 to 50, or to 10 with whole pages.
 * @param top_p Below 1, keeps only the best results, which hold this share of the relevance.
 * @param mode Whether a result's text is a short snippet, or the text of its page.
 * @param service Leave this out to use the service that is set up.
 * @readonly
 */
export async function web_search(
  query: string,
  top_k = 5,
  top_p = 1,
  mode: 'snippets' | 'pages' = 'snippets',
  service?: 'serper' | 'serpapi' | 'brave' | 'google' | 'searxng',
): Promise<{ service: string; results: SearchResult[] }> {
  return search({ query, topK: top_k, topP: top_p, mode, service }, webContext());
}
