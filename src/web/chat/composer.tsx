import type { RefObject, VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { Icon } from './icon.tsx';

interface ComposerProps {
  field: RefObject<HTMLTextAreaElement | null>;
  input: string;
  onWrite: (input: string) => void;
  onSend: () => void;
}

export function Composer({ field, input, onWrite, onSend }: ComposerProps): VNode {
  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.style.height = '';
    if (input) field.current.style.height = `${field.current.scrollHeight}px`;
  }, [input]);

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
        value={input}
        onInput={({ currentTarget }) => onWrite(currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.shiftKey || isComposing(event)) return;
          // The focus comes here from a button, perhaps with its Enter still held.
          if (event.repeat) event.preventDefault();
          else submit(event);
        }}
      />
      <button class="round send" aria-label="Send" aria-disabled={!input.trim()}>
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
