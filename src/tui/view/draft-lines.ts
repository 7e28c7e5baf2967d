import { breakLine, expandTabs, widthOf } from '../../terminal/wrap.ts';
import type { InputDraft } from '../input/draft.ts';

/** Of a very long draft, only this much on each side of the cursor is laid out. */
const LAYOUT_WINDOW = 4000;

export interface DraftLines {
  lines: string[];
  cursor: { x: number; y: number };
}

/** The rows around the cursor: at most `height`, and no wider than `width`. */
export function draftLines(
  { text, cursor }: InputDraft,
  width: number,
  height: number,
): DraftLines {
  const from = Math.max(Math.floor(cursor / LAYOUT_WINDOW) - 1, 0) * LAYOUT_WINDOW;
  const lines: string[] = [];
  let at = from;
  let place = { x: 0, y: 0 };
  for (const line of text.slice(from, cursor + LAYOUT_WINDOW).split('\n')) {
    for (const row of breakLine(line, width)) {
      if (at <= cursor) place = { x: widthOf(row.slice(0, cursor - at)), y: lines.length };
      lines.push(expandTabs(row));
      at += row.length;
    }
    at += 1;
  }
  const top = Math.max(Math.min(place.y - Math.floor(height / 2), lines.length - height), 0);
  return { lines: lines.slice(top, top + height), cursor: { x: place.x, y: place.y - top } };
}
