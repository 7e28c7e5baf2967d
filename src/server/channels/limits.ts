import type { Button } from './channel.ts';
const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });

/** Where to break, best first: after a paragraph, a line, a sentence, a word. */
const BREAKS = [/\n\n/g, /\n/g, /[.!?] |[。！？]/g, / /g];

/** Pieces of at most `limit` UTF-16 units. None ends inside a character, or a match of `whole`. */
export function split(text: string, limit: number, whole?: RegExp): string[] {
  const pieces: string[] = [];
  let rest = text;
  while (rest.length > limit) {
    const end = endOfPiece(rest.slice(0, 2 * limit), limit, whole);
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...pieces, rest].map((piece) => piece.trimEnd()).filter((piece) => piece !== '');
}

function shorten(text: string, limit: number): string {
  return text.length <= limit ? text : `${split(text, limit - 1)[0] ?? ''}…`;
}

function endOfPiece(text: string, limit: number, whole: RegExp | undefined): number {
  const spans = whole ? [...text.matchAll(whole)] : [];
  const characters = graphemes.segment(text);
  const safely = (end: number): number => {
    const span = spans.find(({ 0: match, index }) => index < end && end < index + match.length);
    return span?.index ?? characters.containing(end)?.index ?? end;
  };
  for (const pattern of BREAKS) {
    const last = [...text.slice(0, limit).matchAll(pattern)].at(-1);
    const end = last ? safely(last.index + last[0].length) : 0;
    if (end > limit / 2) return end;
  }
  // One character can be longer than any limit, with enough accents on it.
  return safely(limit) || (/[\ud800-\udbff]/.test(text.charAt(limit - 1)) ? limit - 1 : limit);
}

/**
 * Buttons within a service's limits. If a title is too long or there are too many, the `legend`
 * gives them all in full, and the buttons carry its numbers.
 */
export function fitButtons(
  all: Button[],
  { count, length }: { count: number; length: number },
): { buttons: Button[]; legend: string[] } {
  if (all.length <= count && all.every(({ title }) => title.length <= length)) {
    return { buttons: all, legend: [] };
  }
  const numbered = all.map(({ title, value }, at) => ({ title: `${at + 1}. ${title}`, value }));
  return {
    buttons: numbered
      .slice(0, count)
      .map((each) => ({ ...each, title: shorten(each.title, length) })),
    legend: numbered.map(({ title }) => title),
  };
}
