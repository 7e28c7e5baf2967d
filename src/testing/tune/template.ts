import { slotsOf } from '../../compiler/expressions/slots.ts';

const TAG = /(?<!\\)\{\{(?:!--[^]*?--\}\}|(?:(?!\{\{)[^])*?\}\}+)/g;
const TAG_START = /\\*(\{\{|\$\{(?!\{))/g;
/** Characters that a reviewer would not see, or that YAML or the template parser reserves. */
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_C}\p{NChar}\ufeff]/gu;

/** Text that a template prints, and never evaluates. */
export function asText(text: string): string {
  return text.replace(INVISIBLE, '').normalize().replace(TAG_START, '\\$1');
}

/** Each `${...}` and `{{...}}` of a template, in order. */
export function tagsOf(template: string): string[] {
  return piecesOf(template).filter((_, at) => at % 2 === 1);
}

/** A model's rewrite as a template: the original's tags stay tags, and all else becomes text. */
export function asTemplate(rewrite: string, original: string): string {
  const tags = new Set(tagsOf(original));
  let template = '';
  let text = '';
  for (const [at, piece] of piecesOf(rewrite).entries()) {
    const isKept = at % 2 === 1 && tags.has(piece);
    if (isKept) template += asText(text) + piece;
    text = isKept ? '' : text + piece;
  }
  return (template + asText(text)).replace(/[ \t]+$/gm, '').trim();
}

export function hasSameTags(one: string, other: string): boolean {
  return JSON.stringify(tagsOf(one).sort()) === JSON.stringify(tagsOf(other).sort());
}

/** Alternating text and tags, text first. */
function piecesOf(template: string): string[] {
  const tags = [
    ...slotsOf(template).filter(({ kind }) => kind === 'value'),
    ...Array.from(template.matchAll(TAG), ({ 0: tag, index }) => ({
      start: index,
      end: index + tag.length,
    })),
  ].sort((a, b) => a.start - b.start);
  const pieces: string[] = [];
  let done = 0;
  for (const { start, end } of tags) {
    if (start < done) continue;
    pieces.push(template.slice(done, start), template.slice(start, end));
    done = end;
  }
  return [...pieces, template.slice(done)];
}
