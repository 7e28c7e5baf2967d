import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ConversationPage, ListedConversation } from '../../server/desk-wire.ts';
import type { Query } from './api.ts';
import type { Desk } from './desk.ts';
import { Filters } from './filters.tsx';
import { Icon } from './icon.tsx';
import { Empty, useNow } from './parts.tsx';
import { FILTERS, goTo, linkTo, viewOf, VIEWS, type Place, type View } from './place.ts';
import { useLoaded, type Loaded } from './refresh.ts';
import { Row } from './row.tsx';
import { useShortcuts } from './shortcuts.tsx';
import { MINUTE, startOfPeriod } from './words.ts';

const PAGE = 50;
const LIVE_MINUTES = 15;
const TYPING_PAUSE_MS = 200;

const EMPTY: Partial<Record<View, [title: string, text: string]>> = {
  waiting: ['No one is waiting', 'A customer who needs a person appears here at once.'],
  mine: ['You have no conversations', 'Take one over, and it stays here until you give it back.'],
  team: ['No teammate has a conversation', 'Those that others take over appear here.'],
  live: ['All is quiet', `No conversation has had a turn in the last ${LIVE_MINUTES} minutes.`],
  all: ['No conversations yet', 'They appear here as soon as someone talks to the bot.'],
};

interface ListProps {
  desk: Desk;
  bot: string;
  place: Place;
}

export function List({ desk, bot, place }: ListProps): VNode {
  const view = viewOf(place);
  const [size, setSize] = useState(PAGE);
  const { value, error } = useConversations({ desk, bot, place }, size);
  const rows = value?.conversations ?? [];
  const open = rows.findIndex(({ id }) => id === place.id);
  const now = useNow(MINUTE / 6);
  const scroller = useRef<HTMLDivElement>(null);
  const links = (): HTMLElement[] => [...(scroller.current?.querySelectorAll('a') ?? [])];

  function move(by: number): void {
    const to = open < 0 ? 0 : open + by;
    if (!rows[to]) return;
    goTo({ ...place, id: rows[to].id }, { replaces: open >= 0 });
    links()[to]?.focus();
  }
  // The conversation that has closed had the focus.
  const lastOpen = useRef<string>(undefined);
  useLayoutEffect(() => {
    if (place.id === undefined && lastOpen.current && document.activeElement === document.body) {
      (links()[rows.findIndex(({ id }) => id === lastOpen.current)] ?? scroller.current)?.focus();
    }
    lastOpen.current = place.id;
  }, [place.id]);
  useShortcuts({ j: () => move(1), k: () => move(-1) });

  const isFiltered = FILTERS.some((name) => place[name]);
  const [title, text] = EMPTY[view] ?? [''];
  return (
    <section class="list" aria-labelledby="list-title">
      <div class="bar">
        <h1 id="list-title">{place.queue ?? VIEWS[view]}</h1>
        {rows.length > 0 && <span class="faint">{`${rows.length}${value?.next ? '+' : ''}`}</span>}
        <span class="order">{isQueue(view) ? 'Oldest first' : 'Newest first'}</span>
      </div>
      <div class="finder">
        <Search place={place} onLeave={() => (links()[0] ?? scroller.current)?.focus()} />
        {view === 'all' && <Filters desk={desk} bot={bot} place={place} />}
      </div>
      <div
        class="rows"
        ref={scroller}
        tabIndex={-1}
        onKeyDown={(event) => {
          if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
          event.preventDefault();
          move(event.key === 'ArrowDown' ? 1 : -1);
        }}
      >
        <ul aria-labelledby="list-title">
          {rows.map((row, at) => (
            <Row
              key={row.id}
              conversation={row}
              link={linkTo({ ...place, id: row.id })}
              isOpen={row.id === place.id}
              // One stop of the Tab key for the whole list. The arrows move in it.
              isTabStop={at === Math.max(0, open)}
              hasDraft={desk.outbox.draftFor({ bot, id: row.id }) !== ''}
              me={desk.name}
              now={now}
            />
          ))}
        </ul>
        {value?.next && (
          <button class="button more" onClick={() => setSize(rows.length + PAGE)}>
            Show more
          </button>
        )}
        {!value && error && (
          <Empty icon="alert" title="The list can’t be shown">
            {error.message}
          </Empty>
        )}
        {value?.conversations.length === 0 &&
          (isFiltered ? (
            <Empty icon="search" title="Nothing matches">
              Try other words, or <a href={linkTo({ bot, view })}>clear the filters</a>.
            </Empty>
          ) : (
            <Empty icon={view === 'waiting' ? 'check' : view} title={title}>
              {text}
            </Empty>
          ))}
      </div>
    </section>
  );
}

function isQueue(view: View): boolean {
  return view === 'waiting' || view === 'mine' || view === 'team';
}

/** The desk has the escalated conversations already. The other views ask the server. */
function useConversations(
  { desk, bot, place }: ListProps,
  size: number,
): Loaded<ConversationPage | undefined> {
  const view = viewOf(place);
  const loaded = useLoaded(
    async (signal) =>
      isQueue(view) ? undefined : desk.api.list(bot, queryOf(place), size, signal),
    {
      name: linkTo({ ...place, id: undefined }),
      size,
      watch: (refresh) => desk.watch(bot, refresh),
    },
  );
  if (!isQueue(view)) return loaded;
  if (desk.bots?.includes(bot) === false) return { error: new Error('There is no such bot here.') };
  const fits = ({ escalation }: ListedConversation): boolean => {
    const { person, queue } = escalation ?? {};
    if (person === undefined) return view === 'waiting' && (place.queue ?? queue) === queue;
    return view === (person === desk.name ? 'mine' : 'team');
  };
  const all = desk.escalated.get(bot)?.filter(fits);
  return { value: all && { conversations: all.slice(0, size), next: all[size]?.id } };
}

function queryOf(place: Place): Query {
  const { outcome, status, agent, version, search, period } = place;
  if (viewOf(place) === 'live') {
    return { order: 'recent', since: new Date(Date.now() - LIVE_MINUTES * MINUTE).toISOString() };
  }
  return { order: 'recent', outcome, status, agent, version, search, since: startOfPeriod(period) };
}

/** Searches all conversations, from any view. */
function Search({ place, onLeave }: { place: Place; onLeave: () => void }): VNode {
  const field = useRef<HTMLInputElement>(null);
  const [text, setText] = useState(place.search ?? '');
  const search = text.trim() || undefined;
  const where = linkTo({ ...place, id: undefined });
  useLayoutEffect(() => {
    if (search !== place.search) setText(place.search ?? '');
  }, [where]);
  useLayoutEffect(() => {
    if (search === place.search) return;
    const isAll = viewOf(place) === 'all';
    const next = isAll ? { ...place, search } : { bot: place.bot, view: 'all', search };
    const timer = setTimeout(() => goTo(next, { replaces: isAll }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [search, linkTo(place)]);
  useShortcuts({ '/': () => field.current?.select() });
  return (
    <div class="search" role="search">
      <Icon name="search" />
      <input
        ref={field}
        type="search"
        aria-label="Search conversations"
        aria-keyshortcuts="/"
        placeholder="Search conversations"
        maxLength={200}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
        onKeyDown={(event) => {
          if (event.isComposing || !['Enter', 'Escape', 'ArrowDown'].includes(event.key)) return;
          event.preventDefault();
          onLeave();
        }}
      />
      {!text && <kbd aria-hidden="true">/</kbd>}
    </div>
  );
}
