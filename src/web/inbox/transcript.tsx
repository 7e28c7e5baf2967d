import { Fragment, type ComponentChildren, type RefObject, type VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { own } from '../../json/json.ts';
import type { OperatorEvent } from '../../server/wire.ts';
import { Markdown } from '../chat/markdown.tsx';
import { useFollowedEnd } from '../chat/scrolling.ts';
import { Icon } from './icon.tsx';
import { noteFor } from './notes.tsx';
import type { Outgoing } from './outbox.ts';
import { Avatar } from './parts.tsx';
import type { Thread, Turn } from './thread.ts';
import { clockText, dayText } from './words.ts';

/** The old turns arrive in a burst, which a screen reader should not read out. */
const SETTLE_MS = 600;

const PENDING = { take: 'Taking over…', release: 'Giving back…', replies: 'Sending…' };

interface TranscriptProps {
  thread: Thread;
  pending: Outgoing[];
  me: string;
  scroller: RefObject<HTMLDivElement | null>;
}

export function Transcript({ thread, pending, me, scroller }: TranscriptProps): VNode {
  const { turns, unanswered } = thread;
  const { followEnd, onScroll } = useFollowedEnd(scroller, pending.length);
  useLayoutEffect(followEnd, [turns, unanswered.size, pending.length]);
  const [isSettled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [turns]);
  // Typing a reply renders this too, and a transcript can be long.
  const log = useMemo(() => turns.map((turn, at) => showTurn(turn, turns[at - 1])), [turns]);

  return (
    <div
      class="transcript"
      ref={scroller}
      role="region"
      aria-label="Transcript"
      tabIndex={0}
      onScroll={onScroll}
    >
      <div class="log" role="log" aria-live={isSettled ? 'polite' : 'off'}>
        {log}
      </div>
      <div class="log pending" role="status">
        {[...unanswered].map(([turn, text]) => (
          <Message key={turn} from="customer" name="Customer" when="The bot is answering…">
            {text}
          </Message>
        ))}
        {pending.map(({ id, route, text, isRetried }) => {
          const state = isRetried ? 'No answer from the server. Trying again…' : PENDING[route];
          return text === undefined ? (
            <p key={id} class="note">
              {state}
            </p>
          ) : (
            <Message key={id} from="person" name={me} when={state}>
              {text}
            </Message>
          );
        })}
      </div>
    </div>
  );
}

function showTurn(turn: Turn, before: Turn | undefined): VNode {
  const { at } = turn.end;
  const day = dayText(at);
  const when = clockText(at);
  return (
    <Fragment key={turn.number}>
      {day !== (before && dayText(before.end.at)) && <p class="day">{day}</p>}
      {[...turn.events, turn.end].map((event) => messageFor(event, when) ?? noteFor(event, turn))}
    </Fragment>
  );
}

/** Who speaks follows from the kind of event alone, never from its text. */
function messageFor(event: OperatorEvent, when: string): VNode | undefined {
  if (event.type === 'user') {
    return (
      <Message from="customer" name="Customer" when={when}>
        {event.text || <i>No text</i>}
      </Message>
    );
  }
  if (event.type !== 'message' && event.type !== 'confirmation') return undefined;
  if (event.type === 'message' && event.author !== undefined) {
    return (
      <Message from="person" name={event.author} when={when}>
        {event.text}
      </Message>
    );
  }
  const sources =
    event.type === 'message'
      ? event.sources?.map((source) => own(event.sourceTitles ?? {}, source) ?? source)
      : undefined;
  return (
    <Message from="bot" name="Bot" when={when}>
      {event.type === 'message' ? (
        <Markdown text={event.text} literal={event.literal} />
      ) : (
        <p class="exact">{event.text}</p>
      )}
      {event.buttons && (
        <ul class="offered" aria-label="Buttons">
          {event.buttons.map((title) => (
            <li>{title}</li>
          ))}
        </ul>
      )}
      {sources?.[0] && <p class="sources">Sources: {sources.join(', ')}</p>}
    </Message>
  );
}

interface MessageProps {
  from: 'customer' | 'bot' | 'person';
  name: string;
  when: string;
  children: ComponentChildren;
}

function Message({ from, name, when, children }: MessageProps): VNode {
  return (
    <div class={`message from-${from}`}>
      {from === 'person' ? (
        <Avatar kind="person" name={name} />
      ) : (
        <span class={`avatar ${from}`}>
          <Icon name={from === 'bot' ? 'bot' : 'user'} />
        </span>
      )}
      <p class="by">
        <bdi>{name}</bdi>
        {from === 'person' && <span class="unseen">, of your team,</span>} <span>{when}</span>
      </p>
      <div class="bubble" dir="auto">
        {children}
      </div>
    </div>
  );
}
