import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type ChatState, CLICK } from './client.ts';
import { Link, Markdown } from './markdown.tsx';
import type { Entry } from './transcript.ts';

/** Someone who is this near the end, in pixels, is reading along. */
const NEAR = 48;

interface Props {
  state: ChatState;
  title: string;
  onPick: (button: string) => void;
}

export function Messages({ state, title, onPick }: Props): VNode {
  const { entries, outbox, drafts, answered, link } = state;
  const scroller = useRef<HTMLDivElement>(null);
  const isAlong = useRef(true);
  const keepUp = (): void => {
    if (isAlong.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  };
  useLayoutEffect(() => {
    if (outbox.length > 0) isAlong.current = true;
  }, [outbox.length]);
  useLayoutEffect(keepUp, [entries, outbox, drafts]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(keepUp);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  const last = entries.at(-1);
  const isAwaited = outbox.length > 0 || (last ? last.turn > answered : link === 'connecting');
  const offer = outbox.length > 0 ? undefined : offerOf(entries);
  return (
    <div
      class="scroller"
      ref={scroller}
      role="region"
      aria-label="Messages"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isAlong.current = scrollHeight - scrollTop - clientHeight < NEAR;
      }}
    >
      <div class="log" role="log" aria-label={`Conversation with ${title}`}>
        {entries.map((entry) => (
          <Message key={entry.cursor} entry={entry} title={title} />
        ))}
      </div>
      {/* All that is unfinished stays out of the log, so that a message is announced once. */}
      <div class="unfinished">
        {outbox.slice(0, last?.type === 'user' ? 0 : 1).map(pending)}
        {drafts.map(({ index, text }) => (
          <div key={index} class="message bot draft" dir="auto">
            <Markdown text={text} />
          </div>
        ))}
        {outbox.slice(last?.type === 'user' ? 0 : 1).map(pending)}
        {isAwaited && drafts.length === 0 && link !== 'lost' && (
          <div class="typing" role="img" aria-label={`${title} is answering`}>
            <i />
            <i />
            <i />
          </div>
        )}
        {offer && (
          <div class="buttons" role="group" aria-label="Answers">
            {offer.map((button) => (
              <button type="button" dir="auto" onClick={() => onPick(button)}>
                {button}
              </button>
            ))}
          </div>
        )}
      </div>
    </div>
  );
}

/** The newest buttons since the user last spoke. Older ones would answer another question. */
function offerOf(entries: Entry[]): string[] | undefined {
  const entry = entries.findLast((each) => each.type === 'user' || 'buttons' in each);
  return entry && 'buttons' in entry ? entry.buttons : undefined;
}

function pending({ id, text }: ChatState['outbox'][number]): VNode {
  return (
    <div key={id} class="message user pending">
      <Exact>{text.startsWith(CLICK) ? text.slice(CLICK.length) : text}</Exact>
    </div>
  );
}

function Message({ entry, title }: { entry: Entry; title: string }): VNode | null {
  if (entry.type === 'user' && !entry.text) return null;
  return (
    <div class={`message ${entry.type === 'message' ? 'bot' : entry.type}`}>
      <span class="unseen">{entry.type === 'user' ? 'You' : title}: </span>
      {entry.type === 'confirmation' && <p class="caption">Please confirm</p>}
      {entry.type === 'message' ? (
        <>
          <div class="prose" dir="auto">
            <Markdown text={entry.text} />
          </div>
          <Sources sources={entry.sources ?? []} />
        </>
      ) : (
        <Exact>{entry.text}</Exact>
      )}
    </div>
  );
}

function Exact({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="exact" dir="auto">
      {children}
    </p>
  );
}

function Sources({ sources }: { sources: string[] }): VNode | null {
  if (sources.length === 0) return null;
  return (
    <ol class="sources" aria-label="Sources">
      {sources.map((source) => (
        <li>
          <Link to={source}>{source.replace(/^https?:\/\//, '')}</Link>
        </li>
      ))}
    </ol>
  );
}
