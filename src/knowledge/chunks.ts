import type { Passage } from '../engine/ports.ts';

export type Chunk = Omit<Passage, 'score'> & { heading?: string };

const MOST_CHARACTERS = 1200;
const PAIR = /^Q:\s*(.+?)\s*\nA:\s*(.+)$/s;
const HEADING = /^#{1,6}\s+(.*)\n?/;

/** A document's paragraphs, each under its heading. A "Q: ... A: ..." paragraph is a FAQ pair. */
export function chunksOf(document: string, source: string): Chunk[] {
  let heading: string | undefined;
  const paragraphs = document.replace(/\r\n?/g, '\n').split(/\n[ \t]*\n|\n(?=Q:|#{1,6}\s)/);
  return paragraphs.flatMap((paragraph): Chunk[] => {
    heading = HEADING.exec(paragraph.trim())?.[1] ?? heading;
    const text = paragraph.trim().replace(HEADING, '');
    const [, question, answer] = PAIR.exec(text) ?? [];
    if (question && answer) return [{ question, text: answer, source }];
    return piecesOf(text).map((piece) => ({ text: piece, source, heading }));
  });
}

function piecesOf(text: string): string[] {
  const pieces = text.match(
    new RegExp(`\\S.{0,${MOST_CHARACTERS}}(?=\\s|$)|\\S{1,${MOST_CHARACTERS}}`, 'gsu'),
  );
  return pieces ?? [];
}
