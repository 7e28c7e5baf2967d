import { useEffect, useState } from 'preact/hooks';

export const FILTERS = ['outcome', 'status', 'agent', 'version', 'period', 'search'] as const;
const KEYS = ['bot', 'view', 'queue', ...FILTERS, 'id'] as const;

/** What the page shows. It is in the address's fragment, so it can be shared and no server logs it. */
export type Place = Partial<Record<(typeof KEYS)[number], string>>;

export const VIEWS = {
  waiting: 'Waiting',
  mine: 'Mine',
  team: 'With teammates',
  live: 'Live',
  all: 'All',
  reports: 'Reports',
};

export type View = keyof typeof VIEWS;

export function isView(name = ''): name is View {
  return Object.hasOwn(VIEWS, name);
}

export function viewOf({ view }: Place): View {
  return isView(view) ? view : 'waiting';
}

export function linkTo(place: Place): string {
  const pairs = KEYS.flatMap((key) => (place[key] ? [[key, place[key]]] : []));
  return `#${new URLSearchParams(pairs).toString()}`;
}

/** A small step, such as a typed letter, `replaces` its place in the browser's history. */
export function goTo(place: Place, { replaces = false } = {}): void {
  history[replaces ? 'replaceState' : 'pushState'](null, '', linkTo(place));
  dispatchEvent(new Event('hashchange'));
}

export function usePlace(): Place {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = (): void => setHash(location.hash);
    addEventListener('hashchange', update);
    update();
    return () => removeEventListener('hashchange', update);
  }, []);
  const given = new URLSearchParams(hash.slice(1));
  return Object.fromEntries(KEYS.map((key) => [key, given.get(key) || undefined]));
}
