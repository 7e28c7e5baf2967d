import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Conversation } from './conversation.tsx';
import type { Desk } from './desk.ts';
import { useChanges } from './emitter.ts';
import { List } from './list.tsx';
import { Dialog, Empty } from './parts.tsx';
import { goTo, linkTo, usePlace, viewOf, VIEWS, type Place } from './place.ts';
import { Reports } from './reports.tsx';
import { keyText, type ConversationKey } from './saved.ts';
import { ShortcutHelp, useShortcuts } from './shortcuts.tsx';
import { Sidebar } from './sidebar.tsx';
import { plural, titleOf } from './words.ts';

export function Inbox({ desk, onSignOut }: { desk: Desk; onSignOut: () => void }): VNode {
  useChanges(desk);
  const given = usePlace();
  const [dialog, setDialog] = useState<'help' | 'leave'>();
  const bot = given.bot ?? desk.bots?.[0];
  const place = { ...given, bot };
  const waiting = desk.bots?.flatMap((name) => desk.waiting(name)).length ?? 0;
  useEffect(() => {
    document.title = waiting > 0 ? `(${waiting}) Inbox` : 'Inbox';
  }, [waiting]);
  const views = Object.keys(VIEWS).map(
    (view, at) => [String(at + 1), () => goTo({ bot, view })] as const,
  );
  useShortcuts({ ...Object.fromEntries(views), '?': () => setDialog('help') });
  const close = (): void => setDialog(undefined);

  return (
    <div class={place.id ? 'app open' : 'app'}>
      <Sidebar
        desk={desk}
        place={place}
        onHelp={() => setDialog('help')}
        onSignOut={() => (desk.outbox.unsent.length > 0 ? setDialog('leave') : onSignOut())}
      />
      <main>
        <p class="unseen" role="status">
          {waiting > 0 && `${plural(waiting, 'customer')} waiting`}
        </p>
        <Notices desk={desk} place={place} />
        {bot === undefined ? (
          <>
            <h1 class="unseen">Inbox</h1>
            {desk.bots && (
              <Empty icon="bot" title="This server has no bots">
                Deploy one, and its conversations appear here.
              </Empty>
            )}
          </>
        ) : (
          <Work desk={desk} bot={bot} place={place} />
        )}
      </main>
      {dialog === 'help' && <ShortcutHelp onClose={close} />}
      {dialog === 'leave' && (
        <Dialog title="Sign out before all is sent?" onClose={close}>
          <p>No server has confirmed your last reply or action. If you sign out, it may be lost.</p>
          <div class="actions">
            <button class="button" onClick={close}>
              Stay
            </button>
            <button class="button primary" onClick={onSignOut}>
              Sign out
            </button>
          </div>
        </Dialog>
      )}
    </div>
  );
}

/** An operator who has moved on must still learn that a reply was refused. */
function Notices({ desk, place }: { desk: Desk; place: Place }): VNode {
  useChanges(desk.outbox);
  const isOpen = ({ bot, id }: ConversationKey): boolean => bot === place.bot && id === place.id;
  useEffect(() => desk.outbox.markSeen(isOpen));
  return (
    <div class="notices" role="status">
      {desk.isOffline && <p>Connection lost. Reconnecting…</p>}
      {desk.outbox.unseenProblems.map(
        ({ about, text }) =>
          !isOpen(about) && (
            <p key={keyText(about)}>
              <a href={linkTo({ ...about, view: 'mine' })}>{titleOf(about.id)}</a>: {text}
            </p>
          ),
      )}
    </div>
  );
}

function Work({ desk, bot, place }: { desk: Desk; bot: string; place: Place }): VNode {
  const { id } = place;
  if (viewOf(place) === 'reports') return <Reports desk={desk} bot={bot} place={place} />;
  return (
    <>
      <List desk={desk} bot={bot} place={place} />
      {id === undefined ? (
        <div class="unopened">
          <Empty icon="all" title="No conversation is open">
            <kbd>j</kbd> and <kbd>k</kbd> go through the list. Press <kbd>?</kbd> for all shortcuts.
          </Empty>
        </div>
      ) : (
        <Conversation
          key={keyText({ bot, id })}
          desk={desk}
          about={{ bot, id }}
          onClose={() => goTo({ ...place, id: undefined })}
        />
      )}
    </>
  );
}
