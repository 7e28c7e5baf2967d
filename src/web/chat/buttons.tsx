import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

/** Most systems take two clicks within this time for one gesture. */
const DOUBLE_CLICK_MS = 500;

interface ButtonsProps {
  label: string;
  titles: string[];
  onPick: (title: string) => void;
}

/**
 * They may appear under a finger that is still tapping the last ones, so they take nothing until
 * it has paused. Give each question's buttons a `key` of their own.
 */
export function Buttons({ label, titles, onPick }: ButtonsProps): VNode {
  const [isReady, setReady] = useState(false);
  const [earlyPresses, setEarlyPresses] = useState(0);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setReady(true), DOUBLE_CLICK_MS);
    return () => clearTimeout(timer);
  }, [earlyPresses]);

  return (
    <div class="buttons" role="group" aria-label={label}>
      {titles.map((title) => (
        <button
          type="button"
          dir="auto"
          aria-disabled={!isReady}
          onPointerDown={() => {
            if (!isReady) setEarlyPresses(earlyPresses + 1);
          }}
          onKeyDown={(event) => {
            if (event.repeat && event.key === 'Enter') event.preventDefault();
          }}
          onClick={({ detail: clicksInGesture }) => {
            if (isReady && clicksInGesture < 2) onPick(title);
          }}
        >
          {title}
        </button>
      ))}
    </div>
  );
}
