import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { isAnswering, type ChatState } from './state.ts';

/** With no word from the bot for this long, the user is told, and may stop it. */
const SLOW_MS = 10_000;

interface WaitingProps {
  state: ChatState;
  title: string;
  onStop: () => void;
  /** It has grown or shrunk by itself. */
  onResize: () => void;
}

/** What shows while the bot is at work. */
export function Waiting({ state, title, onStop, onResize }: WaitingProps): VNode {
  const { conversation, answered, drafts, pending, stopped } = state;
  const isAtWork = isAnswering(state);
  const canStop = isAtWork && (pending.length > 0 || answered === 0) && conversation !== undefined;
  // Once offered, Stop stays for the rest of the turn, so it never moves from under a finger.
  const turn = `${conversation}:${answered}`;
  const [slowTurn, setSlowTurn] = useState<string>();
  useEffect(() => {
    if (!canStop) return;
    const timer = setTimeout(() => setSlowTurn(turn), SLOW_MS);
    return () => clearTimeout(timer);
  }, [canStop, turn, drafts]);
  const isStopping = isAtWork && stopped > answered;
  const isSlow = canStop && slowTurn === turn && !isStopping;
  useEffect(onResize, [isSlow, isStopping]);

  return (
    <>
      {isAtWork && drafts.length === 0 && (
        <div class="typing" role="img" aria-label={`${title} is answering`}>
          <i />
          <i />
          <i />
        </div>
      )}
      <div class="slow" aria-live="polite">
        {isStopping && <p>Stopping… An action that has begun will finish first.</p>}
        {isSlow && <p>This is taking longer than usual.</p>}
        {isSlow && (
          <div class="buttons">
            <button type="button" onClick={onStop}>
              Stop
            </button>
          </div>
        )}
      </div>
    </>
  );
}
