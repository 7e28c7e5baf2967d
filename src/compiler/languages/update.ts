import { isMap, isNode, isScalar, Pair, parseDocument, Scalar, visit, YAMLMap } from 'yaml';
import type { Document } from 'yaml';
import { append } from '../../collections.ts';
import { textKey } from '../../program/languages.ts';
import type { Sentence } from './sentences.ts';

export interface UpdatedFile {
  text: string;
  untranslated: number;
  stale: number;
}

/** The comment above each section. It is ours, so it is written anew each time. */
const HEADING = /^ ==== .* ====$/;

/**
 * A locale file with an entry for each wanted sentence, in the bot's order. Its translations and
 * comments are kept, and a stale entry moves to the end. `optional` are not added, and never stale.
 */
export function updateLocaleFile(
  before: string,
  wanted: ReadonlyMap<string, Sentence>,
  optional: ReadonlySet<string>,
): UpdatedFile {
  // In this schema every scalar is text, so `007` is written back as it was.
  const document: Document = parseDocument(before, { schema: 'failsafe' });
  const byKey = new Map<string, Pair[]>();
  for (const pair of takePairs(document)) append(byKey, textKey(textOf(pair.key)), pair);

  const current = [...wanted].flatMap(([key, { text, section }]) => {
    const pairs = byKey.get(key) ?? [new Pair(quoted(text.trim()), quoted(''))];
    return pairs.map((pair) => ({ pair, section }));
  });
  const others = (isOptional: boolean, section: string): typeof current =>
    [...byKey]
      .filter(([key]) => !wanted.has(key) && optional.has(key) === isOptional)
      .flatMap(([, pairs]) => pairs.filter(holdsWork).map((pair) => ({ pair, section })));
  const stale = others(false, 'no longer in the bot');
  const entries = [...current, ...others(true, 'optional'), ...stale];

  const updated = new YAMLMap();
  for (const [at, { pair, section }] of entries.entries()) {
    updated.items.push(pair);
    if (!isNode(pair.key) || section === entries[at - 1]?.section) continue;
    const heading = ` ==== ${textKey(section)} ====`;
    pair.key.commentBefore = [heading, pair.key.commentBefore].filter(Boolean).join('\n');
    pair.key.spaceBefore = at > 0;
  }
  document.contents = updated;
  return {
    text: document.toString({ lineWidth: 0 }),
    untranslated: current.filter(({ pair }) => !isTranslated(pair)).length,
    stale: stale.length,
  };
}

/** The entries, each with only what belongs to it, so that they can be put in another order. */
function takePairs(document: Document): Pair[] {
  visit(document, {
    // An alias could come to stand before its anchor.
    Alias(_, alias) {
      const { comment, commentBefore } = alias;
      return Object.assign(quoted(textOf(alias.resolve(document))), { comment, commentBefore });
    },
  });
  const pairs = isMap(document.contents) ? document.contents.items : [];
  for (const [at, { key }] of pairs.entries()) {
    if (!isNode(key)) continue;
    const lines = key.commentBefore?.split('\n') ?? [];
    // Above the first entry, what is set apart is about the whole file.
    const end = at === 0 ? lines.findLastIndex((line) => line === '' || HEADING.test(line)) : -1;
    const header = commentOf(lines.splice(0, end + 1));
    if (header)
      document.commentBefore = [document.commentBefore, header].filter(Boolean).join('\n');
    key.spaceBefore &&= !lines.some((line) => HEADING.test(line));
    key.commentBefore = commentOf(lines);
  }
  return pairs;
}

function commentOf(lines: string[]): string | undefined {
  const own = lines.filter((line) => !HEADING.test(line));
  return own.join('\n').replace(/^\n+|\n+$/g, '') || undefined;
}

/** Whether someone has written anything in it. */
function holdsWork(pair: Pair): boolean {
  const hasComment = (node: unknown): boolean =>
    isNode(node) && Boolean(node.comment ?? node.commentBefore);
  return isTranslated(pair) || hasComment(pair.key) || hasComment(pair.value);
}

function isTranslated({ value }: Pair): boolean {
  if (!isScalar(value)) return value !== null;
  const isNull = value.type === 'PLAIN' && /^(?:~|null)$/i.test(textOf(value));
  return !isNull && textOf(value).trim() !== '';
}

function textOf(node: unknown): string {
  return isScalar(node) && typeof node.value === 'string' ? node.value : '';
}

/** In quotes, a translator can type any sign. Several lines are easier to read as a block. */
function quoted(text: string): Scalar {
  return Object.assign(new Scalar(text), {
    type: text.includes('\n') ? Scalar.BLOCK_LITERAL : Scalar.QUOTE_DOUBLE,
  });
}
