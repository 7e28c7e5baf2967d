import type { Section } from '../../document.ts';
import { sectionsOf } from './outline.ts';

/** Plain text has no markup, but people write `# Heading` in it all the same. */
export function readText(text: string): Section[] {
  const pieces = text.replace(/[\f\u0085\u2028]/g, '\n').split(/^(#{1,6}[ \t].*)$/m);
  return sectionsOf(
    pieces.map((piece, index) =>
      index % 2 ? { text: piece.replace(/^#+/, ''), level: piece.search(/[^#]/) } : { text: piece },
    ),
  );
}
