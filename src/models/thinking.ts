const OPEN = '<think>';
const CLOSE = '</think>';

/** Filters a stream of text, dropping the `<think>` block with which some open models begin. */
export function thinkingFilter(): { next(piece: string): string; rest(): string } {
  let state: 'before' | 'inside' | 'after' | 'speaking' = 'before';
  let held = '';

  function next(piece: string): string {
    if (state === 'speaking') return piece;
    held += piece;
    if (state === 'before') {
      const start = held.trimStart();
      if (start.startsWith(OPEN)) state = 'inside';
      else if (OPEN.startsWith(start)) return '';
    }
    if (state === 'inside') {
      const end = held.indexOf(CLOSE);
      held = held.slice(end < 0 ? -CLOSE.length : end + CLOSE.length);
      if (end < 0) return '';
      state = 'after';
    }
    if (state === 'after') held = held.trimStart();
    if (held) state = 'speaking';
    return held;
  }

  return { next, rest: () => (state === 'before' ? held : '') };
}
