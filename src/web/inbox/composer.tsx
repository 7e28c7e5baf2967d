import type { RefObject, VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { isComposing } from '../chat/composer.tsx';
import { Icon } from './icon.tsx';

interface ComposerProps {
  field: RefObject<HTMLTextAreaElement | null>;
  draft: string;
  me: string;
  isMine: boolean;
  /** The teammate who has the conversation. */
  holder: string | undefined;
  problem: string | undefined;
  onWrite: (text: string) => void;
  onSend: (text: string) => void;
  onLeave: () => void;
}

export function Composer(props: ComposerProps): VNode {
  const { field, draft, me, isMine, holder, problem, onWrite, onSend, onLeave } = props;
  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.style.height = '';
    if (draft) field.current.style.height = `${field.current.scrollHeight}px`;
  }, [draft]);

  function submit(event: Event): void {
    event.preventDefault();
    if (draft.trim()) onSend(draft.trim());
  }

  return (
    <form class="composer" onSubmit={submit}>
      <div role="alert">
        {problem && (
          <p class="problem">
            <Icon name="alert" />
            {problem}
          </p>
        )}
        {holder !== undefined && (
          <p class="held">
            <Icon name="lock" />
            <span>
              <bdi>{holder}</bdi> has this conversation. To reply, take it over first.
            </span>
          </p>
        )}
      </div>
      <div class="box">
        <textarea
          ref={field}
          rows={2}
          dir="auto"
          aria-label="Reply"
          aria-keyshortcuts="r"
          aria-describedby="reply-hint"
          placeholder="Write a reply…"
          value={draft}
          onInput={({ currentTarget }) => onWrite(currentTarget.value)}
          onKeyDown={(event) => {
            if (isComposing(event)) return;
            if (event.key === 'Escape') onLeave();
            else if (event.key === 'Enter' && !event.shiftKey && !event.repeat) submit(event);
          }}
        />
        <div class="foot">
          <small id="reply-hint">
            Replying as <bdi>{me}</bdi>.{' '}
            {!isMine && holder === undefined && 'Sending takes the conversation over.'}
          </small>
          <button class="button primary" aria-disabled={!draft.trim()}>
            Send
          </button>
        </div>
      </div>
    </form>
  );
}
