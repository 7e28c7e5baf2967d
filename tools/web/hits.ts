import { setTimeout } from 'node:timers/promises';
import { DomUtils, parseDocument } from 'htmlparser2';
import { cut, oneLine } from './bounds.ts';
import { urlOf } from './endpoint.ts';
import { bodyOf, type HttpRequest, send } from './http.ts';
import { listAt, parseJson, textAt } from './json.ts';
import type { Service } from './services.ts';
import type { Variables } from './surroundings.ts';

/** No service is asked past its last page: Brave has 10, and Google 100 results. */
const MOST_PAGES = 8;
const LONGEST_WAIT_SECONDS = 2;
const LONGEST_TEXT = 1000;
/** Anything shorter is a placeholder for a proxy, and may well be a word. */
const SHORTEST_KEY = 8;

export interface Hit {
  title: string;
  url: string;
  text: string;
}

export interface Asking {
  service: Service;
  env: Variables;
  signal: AbortSignal;
}

/** Turns the service's pages until there are enough hits, or no new ones. */
export async function findHits(query: string, count: number, asking: Asking): Promise<Hit[]> {
  const { service } = asking;
  const hits = new Map<string, Hit>();
  for (let page = 0; page < MOST_PAGES && hits.size < count; page++) {
    const answer = await ask(requestFor(query, page, asking), asking);
    const before = hits.size;
    for (const hit of hitsIn(answer, asking)) if (!hits.has(hit.url)) hits.set(hit.url, hit);
    const failure = hits.size === 0 && service.failure?.(answer);
    if (failure) throw new Error(`${service.title} could not search: ${clean(failure, asking)}`);
    if (hits.size === before || !service.hasMore(answer)) break;
  }
  return [...hits.values()].slice(0, count);
}

function requestFor(words: string, page: number, { service, env }: Asking): HttpRequest {
  const { query, headers, json } = service.request(words, page, (name) => env[name]?.trim() ?? '');
  const type = 'application/json';
  return {
    url: urlOf(service.endpoint, env, query),
    headers: { accept: type, ...(json && { 'content-type': type }), ...headers },
    body: json && JSON.stringify(json),
  };
}

async function ask(request: HttpRequest, asking: Asking, mayRetry = true): Promise<unknown> {
  const { service, signal } = asking;
  const response = await send(request, signal);
  const { statusCode: status = 0, headers } = response;
  const answer = parseJson((await bodyOf(response)).toString());
  if (status === 200 && typeof answer === 'object') return answer;

  const wait = parseFloat(String(headers['retry-after'] ?? headers['x-ratelimit-reset']));
  if (status === 429 && mayRetry && wait <= LONGEST_WAIT_SECONDS) {
    await setTimeout(wait * 1000, undefined, { signal });
    return ask(request, asking, false);
  }
  const said = clean(textAt(answer, service.paths.error), asking);
  const refusal = `${service.title} answered with HTTP status ${status}${said && ` ("${said}")`}.`;
  throw new Error(`${refusal} ${remedyFor(status, service)}`.trim());
}

function remedyFor(status: number, { remedies, needs, endpoint }: Service): string {
  if (remedies?.[status]) return remedies[status];
  if (status === 200) return `The answer is not JSON. Check ${endpoint.variable}.`;
  // A redirect would carry the key to wherever it leads.
  if (status < 400) return `Redirects are not followed. Set ${endpoint.variable} to its new place.`;
  if (status === 401 || status === 403) return `Check ${needs.join(' and ')}.`;
  if (status === 404) return `Check ${endpoint.variable}.`;
  if (status === 429) return 'Its rate limit or quota is used up. Try again later.';
  return status >= 500 ? 'Try again later.' : '';
}

function hitsIn(answer: unknown, asking: Asking): Hit[] {
  const { paths, hasMarkup } = asking.service;
  const plain = (text: string): string =>
    clean(hasMarkup ? DomUtils.textContent(parseDocument(text)) : text, asking);
  return listAt(answer, paths.hits)
    .map((hit) => ({
      title: plain(textAt(hit, 'title')),
      url: withoutKeys(textAt(hit, paths.url), asking),
      text: plain(textAt(hit, paths.text)),
    }))
    .filter(({ url }) => /^https?:\/\//i.test(url));
}

function clean(text: string, asking: Asking): string {
  return cut(oneLine(withoutKeys(text, asking)), LONGEST_TEXT);
}

/** A service or a proxy may quote the request, key and all. */
function withoutKeys(text: string, { service, env }: Asking): string {
  return service.needs
    .filter((name) => name.endsWith('_KEY'))
    .map((name) => env[name]?.trim() ?? '')
    .filter((key) => key.length >= SHORTEST_KEY)
    .flatMap((key) => [key, encodeURIComponent(key)])
    .reduce((rest, key) => rest.replaceAll(key, '[key]'), text);
}
