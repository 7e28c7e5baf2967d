import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** A reader who is this close to the end is scrolled along with new messages. */
const NEAR_END_PX = 48;

interface Following {
  /** Scrolls to the end, unless the reader has scrolled away from it. */
  followEnd: () => void;
  /** The scroller's handler. */
  onScroll: () => void;
}

/** Keeps the end of a transcript in view. A reader who has `unsent` messages is brought back to it. */
export function useFollowedEnd(scroller: RefObject<HTMLElement | null>, unsent: number): Following {
  const isAtEnd = useRef(true);
  function followEnd(): void {
    if (isAtEnd.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }
  function onScroll(): void {
    if (!scroller.current) return;
    const { scrollHeight, scrollTop, clientHeight } = scroller.current;
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
  }
  useLayoutEffect(() => {
    if (unsent > 0) isAtEnd.current = true;
  }, [unsent]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(followEnd);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);
  return { followEnd, onScroll };
}
