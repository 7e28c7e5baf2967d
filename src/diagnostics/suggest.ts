import { distance } from 'fastest-levenshtein';
import type { Span } from './diagnostic.ts';
import { quote, type Problem } from './report.ts';

export interface Suggestion {
  name: string;
  /** It is one edit away, and no other name is close. */
  sure: boolean;
}

/** The name that `written` is most likely a misspelling of. */
export function closest(written: string, names: Iterable<string>): Suggestion | undefined {
  const wanted = fold(written);
  const maxEdits = Math.min(3, Math.max(1, Math.floor(wanted.length / 3)));
  const near = [...new Set(names)]
    .filter((name) => name !== written && Math.abs(name.length - written.length) <= 2 * maxEdits)
    .map((name) => ({ name, edits: editDistance(wanted, fold(name)) }))
    .filter(({ edits }) => edits <= maxEdits && edits < wanted.length)
    .sort((a, b) => a.edits - b.edits);
  const [best, second] = near;
  if (!best) return undefined;
  const isAlone = second === undefined || (best.edits === 0 && second.edits > 0);
  return { name: best.name, sure: isAlone && best.edits <= (wanted.length > 2 ? 1 : 0) };
}

/** The remedy for an unknown name: the closest known one, or else `otherwise`. */
export function didYouMean(
  written: { text: string; span: Span },
  names: Iterable<string>,
  otherwise: string,
  placeOf?: (name: string) => string | undefined,
): Pick<Problem, 'remedy' | 'fix'> {
  const suggestion = closest(written.text, names);
  if (!suggestion) return { remedy: otherwise };
  const place = placeOf?.(suggestion.name);
  return {
    remedy: `did you mean ${quote(suggestion.name)}${place ? ` (${place})` : ''}?`,
    ...(suggestion.sure && { fix: { span: written.span, text: suggestion.name } }),
  };
}

function fold(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]+/g, '');
}

/** The edit distance, in which swapping two adjacent letters is one edit. */
function editDistance(a: string, b: string): number {
  const edits = distance(a, b);
  if (edits !== 2 || a.length !== b.length) return edits;
  let at = 0;
  while (a[at] === b[at]) at++;
  return a[at] === b[at + 1] && a[at + 1] === b[at] ? 1 : 2;
}
