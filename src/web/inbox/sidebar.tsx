import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { Desk } from './desk.ts';
import { Icon, type IconName } from './icon.tsx';
import { Avatar, IconButton, Select, Wait } from './parts.tsx';
import { goTo, linkTo, viewOf, VIEWS, type Place, type View } from './place.ts';

interface SidebarProps {
  desk: Desk;
  place: Place;
  onHelp: () => void;
  onSignOut: () => void;
}

export function Sidebar({ desk, place, onHelp, onSignOut }: SidebarProps): VNode {
  const { bot = '' } = place;
  const escalated = desk.escalated.get(bot) ?? [];
  const waiting = desk.waiting(bot);
  const mine = escalated.filter(({ escalation }) => escalation?.person === desk.name);
  const counts: Partial<Record<View, number>> = {
    waiting: waiting.length,
    mine: mine.length,
    team: escalated.length - waiting.length - mine.length,
  };
  // A queue that has emptied stays, so that the links don't move under the pointer.
  const seen = useRef(new Map<string, Set<string>>()).current;
  const queues = seen.get(bot) ?? new Set();
  seen.set(bot, queues);
  for (const { escalation } of escalated) if (escalation?.queue) queues.add(escalation.queue);
  if (place.queue) queues.add(place.queue);

  const link = (view: View): VNode => (
    <Link
      icon={view}
      title={VIEWS[view]}
      to={{ bot, view }}
      isCurrent={viewOf(place) === view && !place.queue}
      count={counts[view]}
      isUrgent={view === 'waiting'}
    />
  );
  return (
    <nav class="sidebar" aria-label="Inbox">
      <div class="brand">
        <span class="logo">
          <Icon name="waiting" />
        </span>
        <BotPicker desk={desk} place={place} />
      </div>
      <div class="links">
        <ul>
          {link('waiting')}
          {link('mine')}
          {link('team')}
        </ul>
        {queues.size > 0 && <p class="caption">Queues</p>}
        <ul aria-label="Queues" hidden={queues.size === 0}>
          {[...queues].sort().map((queue) => {
            const inQueue = waiting.filter(({ escalation }) => escalation?.queue === queue);
            return (
              <Link
                key={queue}
                icon="queue"
                title={queue}
                to={{ bot, queue }}
                isCurrent={place.queue === queue}
                count={inQueue.length}
                since={inQueue[0]?.escalation?.since}
              />
            );
          })}
        </ul>
        <p class="caption">Conversations</p>
        <ul aria-label="Conversations">
          {link('live')}
          {link('all')}
          {link('reports')}
        </ul>
      </div>
      <div class="me">
        <Avatar kind="person" name={desk.name} />
        <bdi class="name">{desk.name}</bdi>
        <IconButton icon="keys" label="Keyboard shortcuts" shortcut="?" onClick={onHelp} />
        <IconButton icon="leave" label="Sign out" onClick={onSignOut} />
      </div>
    </nav>
  );
}

function BotPicker({ desk, place }: { desk: Desk; place: Place }): VNode {
  const { bots = [] } = desk;
  if (bots.every((bot) => bot === place.bot)) return <b class="name">{place.bot ?? 'Troupe'}</b>;
  const titles = bots.map((bot) => {
    const count = bot === place.bot ? 0 : desk.waiting(bot).length;
    return [bot, count > 0 ? `${bot} (${count} waiting)` : bot] as const;
  });
  const elsewhere = bots.flatMap((bot) => (bot === place.bot ? [] : desk.waiting(bot))).length;
  return (
    <>
      <Select
        label="Bot"
        options={Object.fromEntries(titles)}
        value={place.bot}
        onPick={(bot) => goTo({ bot, view: place.view })}
      />
      {elsewhere > 0 && (
        <span class="count urgent" title="Waiting for other bots">
          +{elsewhere}
          <span class="unseen"> waiting for other bots</span>
        </span>
      )}
    </>
  );
}

interface LinkProps {
  icon: IconName;
  title: string;
  to: Place;
  isCurrent: boolean;
  count?: number;
  isUrgent?: boolean;
  /** When the longest wait began. */
  since?: string;
}

function Link({ icon, title, to, isCurrent, count = 0, isUrgent, since }: LinkProps): VNode {
  return (
    <li>
      <a href={linkTo(to)} aria-current={isCurrent ? 'page' : undefined}>
        <Icon name={icon} />
        <span class="name">{title}</span> {since && <Wait since={since} />}{' '}
        {count > 0 && <span class={isUrgent ? 'count urgent' : 'count'}>{count}</span>}
      </a>
    </li>
  );
}
