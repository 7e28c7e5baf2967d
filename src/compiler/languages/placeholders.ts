import { slice, type Located } from '../../diagnostics/positions.ts';
import { listed, quote, type Report } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { slotsOf } from '../expressions/slots.ts';
import { nameOf } from '../yaml/node.ts';

/*
 * A translation may move and repeat the `${...}` and `{{...}}` of its source, and have no others.
 * So a translator can't make the bot show a value that its author did not show there.
 */

interface Placeholder {
  start: number;
  end: number;
  /** Its text without spacing, after the blocks that it is in, as those change what a name means. */
  key: string;
}

/** Up to the end of the text, for a tag that is never closed. */
const TAG = /\{\{[^]*?(?:\}\}+|$)/g;

function placeholdersIn(text: string): Placeholder[] {
  const slots = slotsOf(text).filter(({ kind }) => kind !== 'escape');
  const keyOf = (start: number, end: number): string =>
    text
      .slice(start, end)
      .replace(/\s+/g, ' ')
      .replace(/ ?([^\p{L}\p{N}_ ]) ?/gu, '$1');
  const blocks: string[] = [];
  const tags = Array.from(text.matchAll(TAG), ({ 0: { length }, index: start }) => {
    const tag = keyOf(start, start + length);
    if (/^\{+~?\//.test(tag)) blocks.pop();
    const key = `${blocks.join('')}${tag}`;
    if (/^\{+~?[#^][^}]/.test(tag)) blocks.push(tag);
    return { start, end: start + length, key };
  });
  return [...slots.map(({ start, end }) => ({ start, end, key: keyOf(start, end) })), ...tags];
}

export function withoutPlaceholders(text: string): string {
  return placeholdersIn(text).reduce(
    (rest, { start, end }) => rest.slice(0, start) + ' '.repeat(end - start) + rest.slice(end),
    text,
  );
}

/** Reports the placeholders that differ. Returns whether the translation may be used. */
export function checkPlaceholders(source: string, translation: Located, report: Report): boolean {
  const [allowed, used] = [placeholdersIn(source), placeholdersIn(translation.text)];
  const lackedBy = (those: Placeholder[]) => (one: Placeholder) =>
    those.every(({ key }) => key !== one.key);
  const inSource = (some: Placeholder[]): string[] => [
    ...new Set(some.map(({ start, end }) => source.slice(start, end))),
  ];
  const [added, dropped] = [
    used.filter(lackedBy(allowed)),
    inSource(allowed.filter(lackedBy(used))),
  ];

  const [first] = added;
  if (first) {
    const written = nameOf(slice(translation, first.start, first.end));
    const isUnclosed = !written.text.endsWith('}');
    const remedy =
      allowed.length > 0
        ? `copy ${listed(inSource(allowed), 'and')} as in the source, untranslated`
        : 'write plain text, as the source has no placeholders';
    report.error({
      code: isUnclosed ? 'bad-template' : 'mismatched-translation',
      message: isUnclosed
        ? `this ${quote(written.text.slice(0, 2))} is never closed`
        : `the source has no ${quote(written.text)}${source.includes(written.text) ? ' in this block' : ''}`,
      span: written.span,
      ...(isUnclosed ? { remedy } : didYouMean(written, dropped, remedy)),
    });
  } else if (dropped.length > 0) {
    report.warning({
      code: 'mismatched-translation',
      message: `this translation leaves out ${listed(dropped.map(quote), 'and')}`,
      span: nameOf(translation).span,
      remedy: 'copy it from the source, so that users of this language are told the same',
    });
  }
  return !first;
}
