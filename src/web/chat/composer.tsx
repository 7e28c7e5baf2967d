import type { RefObject, VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { Icon } from './icon.tsx';

interface Props {
  field: RefObject<HTMLTextAreaElement | null>;
  words: string;
  onWrite: (words: string) => void;
  onSend: () => void;
}

export function Composer({ field, words, onWrite, onSend }: Props): VNode {
  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.style.height = '';
    if (words) field.current.style.height = `${field.current.scrollHeight}px`;
  }, [words]);

  function submit(event: Event): void {
    event.preventDefault();
    onSend();
  }

  return (
    <form class="composer" onSubmit={submit}>
      <textarea
        ref={field}
        rows={1}
        dir="auto"
        aria-label="Message"
        placeholder="Write a message"
        enterkeyhint="send"
        value={words}
        onInput={({ currentTarget }) => onWrite(currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key === 'Enter' && !event.shiftKey && !isComposing(event)) submit(event);
        }}
      />
      <button class="round send" aria-label="Send" aria-disabled={!words.trim()}>
        <Icon name="send" />
      </button>
    </form>
  );
}

/** Whether the key belongs to an input method, as when Enter picks a Japanese word. */
export function isComposing(event: KeyboardEvent): boolean {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Safari gives no other sign.
  return event.isComposing || event.keyCode === 229;
}
