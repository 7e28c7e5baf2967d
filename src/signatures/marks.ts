import type { Tool } from '../program/tool.ts';

/** What a tool can say of itself: as a tag such as `@once`, or as a field of `tool({...})`. */
export const MARKS = ['idempotent', 'readonly', 'once', 'data'] as const;

export type Mark = (typeof MARKS)[number];
export type Marks = Pick<Tool, Mark>;

/** A pattern for a mark's tag. Only other tags may follow it, so "not @once yet" marks nothing. */
export const MARK_TAG = String.raw`@(?:${MARKS.join('|')})(?=[ \t]*$|[ \t]+@\w)`;

export function marksWhere(has: (mark: Mark) => boolean | undefined): Marks {
  const marks: Marks = {};
  for (const mark of MARKS) if (has(mark)) marks[mark] = true;
  return marks;
}
