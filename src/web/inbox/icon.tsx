import type { VNode } from 'preact';

const CIRCLE = 'M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17z';

const paths = {
  waiting: 'M4 13l2.6-7.5h10.8L20 13v5.5H4zM4 13h4.5l1.2 2.3h4.6l1.2-2.3H20',
  mine: `${CIRCLE}M12 8a2.6 2.6 0 1 0 0 5.2A2.6 2.6 0 0 0 12 8zM7 18.5c1-1.6 2.8-2.5 5-2.5s4 .9 5 2.5`,
  team: 'M9 5.5a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM3 19c.5-3 3-4.5 6-4.5s5.5 1.5 6 4.5M15.5 5.8a3 3 0 0 1 0 5.4M18 15c1.6.7 2.7 2 3 4',
  live: 'M3 12h4l2.5-6.5 5 13L17 12h4',
  all: 'M7 4.5h10a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3h-5l-4.5 3.5v-3.5H7a3 3 0 0 1-3-3v-6a3 3 0 0 1 3-3z',
  reports: 'M4 4v16h16M9 16v-5M13.5 16V7M18 16v-7',
  queue: 'M10 4.5l-2 15M16 4.5l-2 15M5 9h15M4 15h15',
  user: 'M12 5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM5.5 19.5c.6-3 3.2-4.5 6.5-4.5s5.9 1.5 6.5 4.5',
  bot: 'M8 8h8a3 3 0 0 1 3 3v5a3 3 0 0 1-3 3H8a3 3 0 0 1-3-3v-5a3 3 0 0 1 3-3zM12 8V4.5M9.5 12.5v2M14.5 12.5v2',
  clock: `${CIRCLE}M12 7.5V12l3 2`,
  search: 'M10.5 4.5a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM15 15l5 5',
  tool: 'M8.5 7.5L4 12l4.5 4.5M15.5 7.5L20 12l-4.5 4.5',
  event: 'M13 3L5 13.5h6L10.5 21 19 10.5h-6z',
  alert: 'M12 4l9 15.5H3zM12 10v4.5M12 17v.1',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  take: 'M4 12h11M11 7.5l4.5 4.5-4.5 4.5M19.5 5v14',
  release: 'M9 5.5L4.5 10 9 14.5M4.5 10H15a4.5 4.5 0 0 1 0 9h-3',
  test: 'M9 4h6M10 4v6l-5 8.5a1 1 0 0 0 .9 1.5h12.2a1 1 0 0 0 .9-1.5L14 10V4M7.5 15h9',
  panel: 'M6 5h12a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM14.5 5v14',
  keys: 'M5 6h14a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2zM7 10h.1M10.3 10h.1M13.6 10h.1M17 10h.1M8 14h8',
  leave: 'M10 5H5v14h5M10 12h10M16 8l4 4-4 4',
  lock: 'M6 11h12v8.5H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3',
  close: 'M6 6l12 12M18 6L6 18',
  down: 'M7 10l5 5 5-5',
  back: 'M14.5 6l-6 6 6 6',
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
