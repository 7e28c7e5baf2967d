import { checkedQuery, checkWhole, cut, roomForText } from './bounds.ts';
import { cached } from './cache.ts';
import { urlOf } from './endpoint.ts';
import { findHits, type Hit } from './hits.ts';
import { within } from './http.ts';
import { readPage } from './page.ts';
import { chooseService } from './services.ts';
import type { Surroundings } from './surroundings.ts';
import { keepTopP } from './top-p.ts';

/** With the time for pages, this is within a tool's default limit. */
const SECONDS = 15;
const MOST_RESULTS = { snippets: 50, pages: 10 };
const CHARACTERS_OF_ALL_PAGES = 50_000;

export interface Search {
  query: string;
  topK: number;
  topP: number;
  mode: 'snippets' | 'pages';
  service?: string | undefined;
}

export interface SearchResult extends Hit {
  /** Why `text` is not the whole page, though that was asked for. */
  note?: string;
}

export async function search(
  wanted: Search,
  around: Surroundings,
): Promise<{ service: string; results: SearchResult[] }> {
  const { topK, topP, mode } = wanted;
  const { env } = around;
  const query = checkedQuery(wanted.query);
  checkWhole('top_k', topK, 1, MOST_RESULTS[mode]);
  if (topP <= 0 || topP > 1) throw new Error(`top_p must be above 0 and at most 1, not ${topP}.`);

  const service = chooseService(wanted.service, env);
  const { origin, pathname } = urlOf(service.endpoint, env);
  const question = [service.name, origin + pathname, env.GOOGLE_CSE_ID ?? '', query, topK];
  const found = await cached(question, around, () =>
    within(SECONDS, service.title, (signal) => findHits(query, topK, { service, env, signal })),
  );
  const hits = keepTopP(found, query, topP);
  if (mode === 'snippets') return { service: service.name, results: hits };

  const room = Math.floor(roomForText(CHARACTERS_OF_ALL_PAGES) / hits.length);
  const results = await Promise.all(hits.map((hit) => withPage(hit, room, around)));
  return { service: service.name, results };
}

async function withPage(hit: Hit, room: number, around: Surroundings): Promise<SearchResult> {
  try {
    const { url, text } = await readPage(hit.url, around);
    const note = text.length > room && { note: 'This is only the start of the page.' };
    return { title: hit.title, url, text: cut(text, room), ...note };
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    return { ...hit, note: `This is only the snippet. ${reason}` };
  }
}
