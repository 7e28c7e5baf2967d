import { Fragment, type ComponentChildren, type VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Citations } from '../../engine/ports.ts';
import { own } from '../../json/json.ts';
import type { NotTaken } from '../../server/wire.ts';
import { Buttons } from './buttons.tsx';
import { Icon } from './icon.tsx';
import { Link, Markdown } from './markdown.tsx';
import { useFollowedEnd } from './scrolling.ts';
import { CLICK, unanswered, type ChatState } from './state.ts';
import type { OutgoingMessage } from './storage.ts';
import { isResendable, openQuestion, type ChatEntry, type ChatStatus } from './transcript.ts';
import { Waiting } from './waiting.tsx';

interface MessagesProps {
  state: ChatState;
  title: string;
  onPick: (message: Omit<OutgoingMessage, 'id'>) => void;
  onStop: () => void;
}

export function Messages({ state, title, onPick, onStop }: MessagesProps): VNode {
  const { entries, outbox, drafts, answered } = state;
  const scroller = useRef<HTMLDivElement>(null);
  const { followEnd, onScroll } = useFollowedEnd(scroller, outbox.length);
  useLayoutEffect(followEnd, [entries, outbox, drafts, state.pending]);

  const isLive = useIsLive(state);
  const last = entries.at(-1);
  const waiting = unanswered(state);
  // A user's message is kept with its answer, so the drafts belong below the first one that waits.
  const ahead = last?.type === 'user' && last.turn > answered ? 0 : 1;
  const isIdle = waiting.length === 0;
  const asked = isIdle ? openQuestion(entries) : undefined;
  return (
    <div
      class="scroller"
      ref={scroller}
      role="region"
      aria-label="Messages"
      tabIndex={0}
      onScroll={onScroll}
    >
      <div
        class="log"
        role="log"
        aria-live={isLive ? 'polite' : 'off'}
        aria-label={`Conversation with ${title}`}
      >
        {entries.map((entry) => (
          <Fragment key={entry.cursor}>
            <Message entry={entry} title={title} />
            {entry.notTaken && (
              <Dropped
                notTaken={entry.notTaken}
                onPick={isIdle && isResendable(entry, entries) ? onPick : undefined}
              />
            )}
          </Fragment>
        ))}
      </div>
      {/* All that is unfinished stays out of the log, so that a message is announced once. */}
      <div class="unfinished">
        {waiting.slice(0, ahead).map(pending)}
        {drafts.map(({ index, text, literal }) => (
          <div key={index} class="message bot draft" dir="auto">
            <Markdown text={text} literal={literal} />
          </div>
        ))}
        {waiting.slice(ahead).map(pending)}
        <Waiting state={state} title={title} onStop={onStop} onResize={followEnd} />
        {!last && isIdle && answered > 0 && <p class="hint">How can {title} help?</p>}
        {asked?.buttons && (
          <Buttons
            key={asked.cursor}
            label="Answers"
            titles={asked.buttons}
            onPick={(button) => onPick({ text: CLICK + button, question: asked.question })}
          />
        )}
      </div>
    </div>
  );
}

/** False while a reload brings the old messages back, which a screen reader should not read out. */
function useIsLive({ isResumed, connection, entries, outbox }: ChatState): boolean {
  const [hasPaused, setPaused] = useState(false);
  useEffect(() => {
    if (connection !== 'open') return;
    const timer = setTimeout(() => setPaused(true), outbox.length > 0 ? 0 : 400);
    return () => clearTimeout(timer);
  }, [connection, entries, outbox]);
  return hasPaused || !isResumed;
}

function Dropped({
  notTaken,
  onPick,
}: {
  notTaken: NotTaken;
  onPick: MessagesProps['onPick'] | undefined;
}): VNode {
  const { text, button, message } = notTaken;
  return (
    <div class="not-taken">
      <p dir="auto">{text}</p>
      {button && onPick && (
        <Buttons label={text} titles={[button]} onPick={() => onPick(message)} />
      )}
    </div>
  );
}

function pending({ id, text, isSecret }: OutgoingMessage): VNode {
  const words = text.startsWith(CLICK) ? text.slice(CLICK.length) : text;
  return (
    <div key={id} class="message user pending">
      <Exact>{isSecret ? '••••' : words}</Exact>
    </div>
  );
}

function Message({ entry, title }: { entry: ChatEntry; title: string }): VNode | null {
  if (entry.type === 'status') return <p class="remark">{statusLine(entry, title)}</p>;
  if (entry.type === 'user' && !entry.text) return null;
  if (entry.type === 'message' && entry.author !== undefined) {
    // The name stands outside the bubble, where no message's text can reach.
    return (
      <div class="person">
        <p class="author">
          <Icon name="person" />
          <bdi>{entry.author}</bdi>
          <span class="unseen">, a person: </span>
        </p>
        <div class="message">
          <Exact>{entry.text}</Exact>
        </div>
      </div>
    );
  }
  const kind = entry.type === 'message' ? 'bot' : entry.type;
  return (
    <div class={`message ${kind}${entry.notTaken ? ' dropped' : ''}`}>
      <span class="unseen">{entry.type === 'user' ? 'You' : title}: </span>
      {entry.type === 'confirmation' && <p class="caption">Please confirm</p>}
      {entry.type === 'message' ? (
        <>
          <div class="prose" dir="auto">
            <Markdown text={entry.text} literal={entry.literal} />
          </div>
          <Sources {...entry} />
        </>
      ) : (
        <Exact>{entry.text}</Exact>
      )}
    </div>
  );
}

function statusLine({ status, author }: ChatStatus, title: string): ComponentChildren {
  const name = <bdi>{author}</bdi>;
  switch (status) {
    case 'waiting':
      return 'Waiting for a person to join';
    case 'taken':
      return <>{name} joined the conversation</>;
    case 'released':
      return author === undefined ? `You’re back with ${title}` : <>{name} left the conversation</>;
    case 'expired':
      return 'No one was free to join';
    case 'stopped':
      return 'Stopped';
  }
}

function Exact({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="exact" dir="auto">
      {children}
    </p>
  );
}

function Sources({ sources = [], sourceTitles = {} }: Partial<Citations>): VNode | null {
  if (sources.length === 0) return null;
  return (
    <ol class="sources" aria-label="Sources">
      {sources.map((source) => (
        <li dir="auto">
          <Link to={source}>{own(sourceTitles, source) ?? source.replace(/^https?:\/\//, '')}</Link>
        </li>
      ))}
    </ol>
  );
}
