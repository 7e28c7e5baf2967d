import type { RefObject, VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { Icon } from './icon.tsx';

interface ComposerProps {
  field: RefObject<HTMLElement | null>;
  input: string;
  /** The typing is hidden, as a password's is. */
  isHidden: boolean;
  onWrite: (input: string) => void;
  onSend: () => void;
}

export function Composer({ field, input, isHidden, onWrite, onSend }: ComposerProps): VNode {
  // Read before the one field replaces the other, which takes the focus with it.
  const hadFocus = field.current?.matches(':focus');
  useLayoutEffect(() => {
    if (hadFocus) field.current?.focus();
  }, [isHidden]);
  useLayoutEffect(() => {
    if (!field.current || isHidden) return;
    field.current.style.height = '';
    if (input) field.current.style.height = `${field.current.scrollHeight}px`;
  }, [input, isHidden]);

  function submit(event: Event): void {
    event.preventDefault();
    onSend();
  }

  const shared = {
    ref: (element: HTMLElement | null) => void (field.current = element ?? field.current),
    enterkeyhint: 'send' as const,
    value: input,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      onWrite(currentTarget.value),
    onKeyDown: (event: KeyboardEvent) => {
      if (event.key !== 'Enter' || event.shiftKey || isComposing(event)) return;
      // The focus comes here from a button, perhaps with its Enter still held.
      if (event.repeat) event.preventDefault();
      else submit(event);
    },
  };

  return (
    <form class="composer" onSubmit={submit}>
      {isHidden ? (
        <input
          {...shared}
          type="password"
          autocomplete="off"
          aria-label="Hidden answer"
          placeholder="Your answer stays hidden"
        />
      ) : (
        <textarea
          {...shared}
          rows={1}
          dir="auto"
          aria-label="Message"
          placeholder="Write a message"
        />
      )}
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
