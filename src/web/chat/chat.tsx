import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type ChatState, CLICK, type Client, type Notice } from './client.ts';
import { Composer } from './composer.tsx';
import { Icon } from './icon.tsx';
import { Messages } from './messages.tsx';
import { LeaveQuestion, TokenForm } from './questions.tsx';
import type { KeptEvent } from './transcript.ts';

const notices: Record<Notice | 'lost' | 'closed', string> = {
  expired: 'Your last conversation has expired, so this is a new one.',
  'too-long': 'That message is too long. Please shorten it and send it again.',
  'too-fast': 'That was a little quick. Your message will be sent in a moment.',
  busy: 'It’s busy here. Your message will be sent as soon as there is room.',
  refused: 'That message could not be sent. Please change it and try again.',
  'wrong-token': 'That token was not accepted.',
  lost: 'Trying to connect… Nothing you wrote is lost.',
  closed: 'This chat is not available right now.',
};

interface Props<Kept extends KeptEvent> {
  client: Client<Kept>;
  title: string;
  /** On someone else's page, whose scripts could read a token, none is asked for. */
  embedded?: boolean;
  /** More buttons for the header. */
  children?: ComponentChildren;
}

/** Connects the client, and shows its conversation. It fills its parent, and needs chat.css. */
export function Chat<Kept extends KeptEvent>(props: Props<Kept>): VNode {
  const { client, title, embedded, children } = props;
  const state = useChatState(client);
  const field = useRef<HTMLTextAreaElement>(null);
  const root = useRef<HTMLDivElement>(null);
  const link = embedded && state.link === 'locked' ? 'closed' : state.link;
  const notice = link === 'lost' || link === 'closed' ? link : state.notice;
  const isUsable = link !== 'locked' && link !== 'closed';

  /** On a touch screen the field would raise the keyboard over what there is to read. */
  function refocus(): void {
    const isTouch = matchMedia('(pointer: coarse)').matches;
    (isTouch ? root.current?.querySelector<HTMLElement>('.scroller') : field.current)?.focus();
  }
  useLayoutEffect(refocus, [isUsable]);

  const [isAsking, setAsking] = useState(false);
  const asksFirst = client.role === 'visitor' && state.entries.some(({ type }) => type === 'user');
  function leave(isSure: boolean): void {
    if (isSure) client.startAfresh();
    setAsking(false);
    refocus();
  }

  function send(): void {
    const text = client.state.words.trim();
    field.current?.focus();
    if (!text) return;
    client.send(text);
    client.write('');
  }

  return (
    <div class="chat" ref={root}>
      <div class="bar">
        <span class="avatar" aria-hidden="true">
          {Array.from(title)[0]}
        </span>
        {embedded ? <h2 dir="auto">{title}</h2> : <h1 dir="auto">{title}</h1>}
        <button
          type="button"
          class="round"
          aria-label="New conversation"
          title="New conversation"
          onClick={() => (asksFirst ? setAsking(true) : leave(true))}
        >
          <Icon name="afresh" />
        </button>
        {children}
      </div>
      {isAsking && <LeaveQuestion onAnswer={leave} />}
      {link === 'locked' ? (
        <TokenForm onToken={(token) => client.unlock(token)} />
      ) : (
        <Messages
          state={state}
          title={title}
          onPick={(button) => {
            client.send(CLICK + button);
            refocus();
          }}
        />
      )}
      <div class="notice" role="status">
        {notice && <p>{notices[notice]}</p>}
      </div>
      {isUsable && (
        <Composer
          field={field}
          words={state.words}
          onWrite={(words) => client.write(words)}
          onSend={send}
        />
      )}
    </div>
  );
}

function useChatState<Kept extends KeptEvent>(client: Client<Kept>): ChatState {
  const [, setState] = useState(client.state);
  useLayoutEffect(() => {
    const unsubscribe = client.subscribe(() => setState(client.state));
    client.connect();
    return unsubscribe;
  }, [client]);
  return client.state;
}
