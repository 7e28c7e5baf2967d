import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

export function TokenForm({ onToken }: { onToken: (token: string) => void }): VNode {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  return (
    <form
      class="gate"
      onSubmit={(event) => {
        event.preventDefault();
        onToken(field.current?.value.trim() ?? '');
      }}
    >
      <p>This chat is private. Enter the server’s token to begin.</p>
      <label>
        Token
        <input ref={field} type="password" autocomplete="off" pattern="[ -~]+" required />
      </label>
      <button>Continue</button>
    </form>
  );
}

/** A visitor can't get back to a conversation, so one slip of the thumb must not end it. */
export function LeaveQuestion({ onAnswer }: { onAnswer: (isSure: boolean) => void }): VNode {
  const stay = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => stay.current?.focus(), []);
  const question = 'Start again? You won’t see this conversation any more.';
  return (
    <div
      class="leave"
      role="alertdialog"
      aria-label={question}
      onKeyDown={(event) => {
        if (event.key !== 'Escape') return;
        event.preventDefault();
        event.stopPropagation();
        onAnswer(false);
      }}
    >
      {question}
      <div class="buttons">
        <button type="button" onClick={() => onAnswer(true)}>
          Start again
        </button>
        <button type="button" ref={stay} onClick={() => onAnswer(false)}>
          Stay here
        </button>
      </div>
    </div>
  );
}
