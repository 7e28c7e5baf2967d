import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { RequestRefused } from '../chat/http.ts';
import { Composer } from './composer.tsx';
import type { Desk } from './desk.ts';
import { Details } from './details.tsx';
import { useChanges } from './emitter.ts';
import { Icon } from './icon.tsx';
import { Avatar, Dialog, Empty, IconButton } from './parts.tsx';
import { useLoaded } from './refresh.ts';
import { Status } from './row.tsx';
import { saved, type ConversationKey } from './saved.ts';
import { useShortcuts } from './shortcuts.tsx';
import { Thread } from './thread.ts';
import { Transcript } from './transcript.tsx';
import { titleOf } from './words.ts';

/** Where the details fit beside the transcript, and where not even the list does. The styles have the same widths. */
const WIDE = '(min-width: 1240px)';
const NARROW = '(max-width: 920px)';

interface ConversationProps {
  desk: Desk;
  about: ConversationKey;
  onClose: () => void;
}

export function Conversation({ desk, about, onClose }: ConversationProps): VNode {
  const { api, outbox, name: me } = desk;
  const thread = useMemo(() => new Thread(api, about), []);
  useChanges(thread);
  useChanges(outbox);
  useEffect(() => {
    const life = new AbortController();
    void thread.follow(life.signal);
    return () => {
      life.abort();
      outbox.forgetSent();
    };
  }, []);
  const { value: read } = useLoaded((signal) => api.read(about, signal), {
    // What was read for one customer is not shown to be the next one's.
    name: String(thread.resets),
    watch: (refresh) => thread.subscribe(refresh),
  });
  const [hasDetails, setDetails] = useState(
    () => matchMedia(WIDE).matches && saved.details.read() !== false,
  );
  const [isAsking, setAsking] = useState(false);
  const [saveProblem, setSaveProblem] = useState<string>();
  const field = useRef<HTMLTextAreaElement>(null);
  const scroller = useRef<HTMLDivElement>(null);
  // On a small screen this has replaced the list, and the link that had the focus.
  useEffect(() => {
    if (matchMedia(NARROW).matches) scroller.current?.focus();
  }, []);

  // The stream and the read race each other, and the one that has seen more turns is right.
  const end = thread.last && thread.last.number > (read?.turns ?? 0) ? thread.last.end : undefined;
  const person = end ? end.person : read?.escalation?.person;
  const latest = (end ?? read)?.status;
  const status = latest === 'interrupted' ? 'waiting' : latest;
  const holder = person === me ? undefined : person;
  const pending = outbox.actionsFor(about).filter((action) => !thread.has(action));
  const isMine = pending.length > 0 ? pending.at(-1)?.route !== 'release' : person === me;

  function take(force?: true): void {
    if (holder !== undefined && !force) {
      setAsking(true);
      return;
    }
    setAsking(false);
    if (!isMine) outbox.send(about, { route: 'take', force });
    // After the dialog has given the focus back.
    if (force) requestAnimationFrame(() => field.current?.focus());
    else field.current?.focus();
  }
  function toggleDetails(): void {
    if (matchMedia(WIDE).matches) saved.details.write(!hasDetails);
    if (document.activeElement?.closest('.details')) scroller.current?.focus();
    setDetails(!hasDetails);
  }
  function release(): void {
    if (isMine) outbox.send(about, { route: 'release' });
  }
  async function saveAsTest(): Promise<void> {
    setSaveProblem(undefined);
    try {
      download(await api.testOf(about), `${titleOf(about.id).replace(/[^\w-]+/g, '-')}.test.yml`);
    } catch (error) {
      const reason = error instanceof RequestRefused ? error.message : 'Try again.';
      setSaveProblem(`The test was not saved. ${reason}`);
    }
  }
  useShortcuts({
    t: () => take(),
    r: () => field.current?.focus(),
    b: release,
    d: toggleDetails,
    s: () => void saveAsTest(),
    Escape: () => (hasDetails && !matchMedia(WIDE).matches ? toggleDetails() : onClose()),
  });

  const back = <IconButton class="back" icon="back" label="Back to the list" onClick={onClose} />;
  if (thread.refusal) {
    return (
      <div class="unopened">
        {back}
        <Empty icon="alert" title="This conversation can’t be opened">
          {thread.refusal.status === 404
            ? 'It was deleted, or has expired.'
            : thread.refusal.message}
        </Empty>
      </div>
    );
  }
  return (
    <section class="conversation" aria-labelledby="conversation-title">
      <div class="talk">
        <div class="bar">
          {back}
          <Avatar kind="customer" name={about.id} />
          <h1 id="conversation-title" title={about.id}>
            {titleOf(about.id)}
          </h1>
          {status && <Status status={status} person={person} me={me} />}
          <span class="spacer" />

          <IconButton
            icon="panel"
            label="Details"
            shortcut="d"
            isPressed={hasDetails}
            onClick={toggleDetails}
          />
          <button
            class={status === 'escalated' && !person && !isMine ? 'button primary' : 'button'}
            aria-keyshortcuts={isMine ? 'b' : 't'}
            onClick={() => (isMine ? release() : take())}
          >
            <Icon name={isMine ? 'release' : 'take'} />
            {isMine ? 'Give back' : 'Take over'}
          </button>
        </div>
        <Transcript thread={thread} pending={pending} me={me} scroller={scroller} />
        <Composer
          field={field}
          draft={outbox.draftFor(about)}
          me={me}
          isMine={isMine}
          holder={isMine ? undefined : holder}
          problem={outbox.problemFor(about) ?? saveProblem}
          onWrite={(text) => outbox.write(about, text)}
          onSend={(text) => {
            if (holder !== undefined && !isMine) {
              setAsking(true);
              return;
            }
            outbox.send(about, { route: 'replies', text });
            outbox.write(about, '');
          }}
          onLeave={() => scroller.current?.focus()}
        />
      </div>
      {hasDetails && (
        <Details
          read={read}
          turns={thread.turns}
          onSave={() => void saveAsTest()}
          onClose={toggleDetails}
        />
      )}
      {isAsking && (
        <Dialog title={`Take over from ${holder ?? 'the bot'}?`} onClose={() => setAsking(false)}>
          <p>They may be writing a reply. They will see that you have the conversation now.</p>
          <div class="actions">
            <button class="button" onClick={() => setAsking(false)}>
              Cancel
            </button>
            <button class="button primary" onClick={() => take(true)}>
              Take it over
            </button>
          </div>
        </Dialog>
      )}
    </section>
  );
}

function download(blob: Blob, name: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
