import type { CompiledBot } from '../../program/bot.ts';
import type { ListQuery } from '../../store/records.ts';
import type { ListedConversation, Store } from '../../store/store.ts';
import { UsageError } from '../errors.ts';
import type { LoadedBot } from '../ports.ts';
import type { ConversationInfo } from '../store.ts';
import { checkAgent, LIST_FILTERS, parseFilter } from './filter.ts';
import { infoOf } from './reader.ts';

const PAGE = 500;

export function listedInfoOf(listed: ListedConversation): ConversationInfo {
  return { ...infoOf(listed), ...listed.standing };
}

/** Throws a `UsageError` if the page is empty because of a misspelt agent. */
export async function listPage(
  store: Store,
  query: ListQuery,
  running: CompiledBot | undefined,
): Promise<ListedConversation[]> {
  const page = await store.list(query);
  if (page.length === 0) await checkAgent(store, query, running);
  return page;
}

export async function* listAll(
  store: Store,
  given: unknown,
  bots: ReadonlyMap<string, LoadedBot>,
  beforePage: () => void,
): AsyncGenerator<ConversationInfo> {
  if (typeof given !== 'object' || given === null) {
    throw new UsageError('`list` takes its filters in an object, such as { bot: "shop" }.');
  }
  const filter = parseFilter(given, ['bot', ...LIST_FILTERS]);
  const running = bots.get(filter.bot ?? '')?.bot;
  let page: ListedConversation[] = [];
  do {
    beforePage();
    page = await listPage(store, { ...filter, after: page.at(-1), limit: PAGE }, running);
    yield* page.map(listedInfoOf);
  } while (page.length === PAGE);
}
