import { isAlias, isMap, isScalar, isSeq, type Document, type Pair } from 'yaml';
import { errorsOf, readDocuments } from '../../compiler/yaml/documents.ts';
import { nestsTooDeeply } from '../../compiler/yaml/syntax-errors.ts';
import { ITEM, sectionOf } from './harmless.ts';
import { tokensOf } from './highlight.ts';

/** A stretch of a YAML file. What is in no piece is unaccounted for, and is not shown. */
export interface Piece {
  role: 'key' | 'value' | 'comment' | 'mark';
  offset: number;
  /** As it is written, without its quotes. */
  text: string;
  /** The keys that lead to a value, or to a key and including it. */
  path: string[];
}

/** Aliases can multiply a file's size, or go round in a circle. */
const MAX_PIECES = 200_000;
const MAX_DEPTH = 200;
const PUNCTUATION = /^(?:[-?:,[\]{}]|---|\.\.\.|[|>][-+\d]{0,2}|!![a-z]{3,5})$/;
const LINE =
  /^(\s*(?:-\s+)*)(?:([^\s#:"'{[][^#:]{0,80}|"[^"]*"):(?=\s|$)\s*)?(.*?)((?:(?<!\S)#.*)?)$/s;
/** Within one line, a mapping of settings or an anchor may begin here. */
const INLINE_SETTING = /^&|\b(?:model|embedding|reranker|api_key|headers|server)["']?\s*[:：]|$/;

/**
 * A value that aliases lead to has a piece for each path. `section` is that of the whole file, if
 * its top-level keys are not a bot's.
 */
export function piecesOf(text: string, section?: string): Piece[] {
  const [document, ...more] = nestsTooDeeply(text) === undefined ? readDocuments(text) : [];
  const isSound = document && more.length === 0 && errorsOf(document).length === 0;
  const parsed = isSound ? keysAndValuesOf(document, text, section) : undefined;
  return parsed ? [...parsed, ...marksAndCommentsOf(text)] : piecesByIndent(text, section);
}

/** Undefined if an alias leads nowhere, or too far. */
function keysAndValuesOf(document: Document, text: string, section?: string): Piece[] | undefined {
  const pieces: Piece[] = [];
  const seen = new Set<unknown>();
  let visits = 0;

  function add(role: Piece['role'], node: unknown, path: string[]): void {
    if (!isScalar(node) || !node.range) return;
    // An `x-` section is judged by where its aliases stand, if it has any.
    if (path[0] === 'unknown' && seen.has(node)) return;
    seen.add(node);
    const [from, to] = node.range;
    const written = text.slice(from, to);
    pieces.push(...unquoted({ role, offset: from, text: written, path }));
  }
  function walkPair({ key, value }: Pair, path: string[], depth: number): boolean {
    // In `{ api_key:abc }` all of it is a key, which has no value.
    add(value === null ? 'value' : 'key', key, path);
    return walk(value, path, depth + 1);
  }
  function walk(node: unknown, path: string[], depth: number): boolean {
    if (++visits > MAX_PIECES || depth > MAX_DEPTH) return false;
    if (isAlias(node)) {
      const target = node.resolve(document);
      return target !== undefined && walk(target, path, depth + 1);
    }
    if (isSeq(node)) return node.items.every((item) => walk(item, [...path, ITEM], depth + 1));
    if (!isMap(node)) add('value', node, path);
    return (isMap(node) ? node.items : []).every((pair) => {
      const name = String(pair.key);
      if (name !== '<<') return walkPair(pair, [...path, name], depth);
      add('key', pair.key, path);
      const merged = isSeq(pair.value) ? pair.value.items : [pair.value];
      return merged.every((each) => walk(each, path, depth + 1));
    });
  }
  function keysUnder(node: unknown, depth = 0): string[] {
    if (depth > 3) return [];
    if (isAlias(node)) return keysUnder(node.resolve(document), depth + 1);
    return (isMap(node) ? node.items : []).flatMap(({ key, value }) =>
      String(key) === '<<' ? keysUnder(value, depth + 1) : String(key),
    );
  }

  const root = document.contents;
  if (section !== undefined || !isMap(root)) {
    return walk(root, [section ?? 'unknown'], 0) ? pieces : undefined;
  }
  const isWhole = root.items
    .map((pair) => ({ pair, name: sectionOf(String(pair.key), keysUnder(pair.value)) }))
    .sort((a, b) => Number(a.name === 'unknown') - Number(b.name === 'unknown'))
    .every(({ pair, name }) => walkPair(pair, [name], 0));
  return isWhole ? pieces : undefined;
}

function marksAndCommentsOf(text: string): Piece[] {
  const tokens = [...tokensOf(text)];
  const marks = new Set(tokens.flatMap((token) => (token.kind === 'mark' ? token.text : [])));
  let end = 0;
  return tokens.flatMap(({ kind, text }): Piece[] => {
    const offset = (end += text.length) - text.length;
    // A password that begins with "&" is read as an anchor, but no alias names it.
    const isAnchor = /^[&*]/.test(text) && marks.has(`*${text.slice(1)}`);
    if (kind === 'comment' || (kind === 'mark' && (isAnchor || PUNCTUATION.test(text)))) {
      return [{ role: kind, offset, text, path: [] }];
    }
    return [];
  });
}

interface Line {
  offset: number;
  lead: string;
  key?: string;
  value: string;
  comment: string;
  end: number;
}

/** For a file that does not parse, the indentation says which keys a line is under. */
function piecesByIndent(text: string, section?: string): Piece[] {
  const lines = Array.from(text.matchAll(/^.+/gm), ({ 0: line, index: offset }): Line => {
    const [, lead = '', key, value = '', comment = ''] = LINE.exec(line) ?? [];
    return { offset, lead, key, value, comment, end: offset + line.length };
  });
  const pieces: Piece[] = [];
  const mark = (offset: number, text: string): number =>
    pieces.push({ role: 'mark', offset, text, path: [] });
  let above: { indent: number; name: string; isFull?: boolean }[] = [];
  for (const [index, { offset, lead, key, value, comment, end }] of lines.entries()) {
    const commentAt = end - comment.length;
    if (comment) pieces.push({ role: 'comment', offset: commentAt, text: comment, path: [] });
    if (key === undefined && `${lead}${value}`.trim() === '') continue;
    mark(offset, lead);
    // A list may begin in the column of its key, so a dash counts as a little further in.
    const dashes = Array.from(lead.matchAll(/-/g), (dash) => dash.index + 0.5);
    above = above.filter(({ indent }) => indent < (dashes[0] ?? lead.length));
    const isStray = key !== undefined && above.some(({ isFull }) => isFull);
    above.push(...dashes.map((indent) => ({ indent, name: ITEM })));
    if (key !== undefined) {
      const plain = key.replaceAll('"', '').trim();
      const isTop = section === undefined && above.length === 0;
      const name = isTop ? sectionOf(plain, keysBelow(lines, index)) : plain;
      above.push({ indent: lead.length, name, isFull: /^[^|>]/.test(value) });
    }
    const names = [...(section === undefined ? [] : [section]), ...above.map(({ name }) => name)];
    const path = isStray ? ['unknown'] : names;
    if (key !== undefined) {
      pieces.push(...unquoted({ role: 'key', offset: offset + lead.length, text: key, path }));
      mark(offset + lead.length + key.length, ':');
    }
    const [valueAt, cut] = [commentAt - value.length, value.search(INLINE_SETTING)];
    const judged = value.slice(0, cut).trimEnd();
    if (PUNCTUATION.test(judged)) mark(valueAt, judged);
    else pieces.push(...unquoted({ role: 'value', offset: valueAt, text: judged, path }));
    if (cut === value.length) continue;
    pieces.push({
      role: 'value',
      offset: valueAt + cut,
      text: value.slice(cut),
      path: ['unknown'],
    });
  }
  return pieces;
}

/** The keys in the first column that is used under a top-level line. */
function keysBelow(lines: Line[], index: number): string[] {
  const keys: string[] = [];
  let column: number | undefined;
  for (let at = index + 1; at < lines.length; at++) {
    const { key, lead = '' } = lines[at] ?? {};
    if (key === undefined) continue;
    if (lead === '') break;
    if (lead.length <= (column ??= lead.length)) keys.push(key);
  }
  return keys;
}

function unquoted(piece: Piece): Piece[] {
  const { offset, text } = piece;
  if (!/^(["']).*\1$/s.test(text)) return [piece];
  const quote = { role: 'mark', text: text.charAt(0), path: [] } satisfies Partial<Piece>;
  return [
    { ...quote, offset },
    { ...piece, offset: offset + 1, text: text.slice(1, -1) },
    { ...quote, offset: offset + text.length - 1 },
  ];
}
