import type { Span } from '../../diagnostics/diagnostic.ts';
import { spanOfAll, type Located } from '../../diagnostics/positions.ts';
import type { Json } from '../../json/json.ts';

/**
 * YAML with its aliases and merges resolved. The readers below take a node of any shape and skip
 * what doesn't fit: the schema reports that, and compiling goes on to find other errors.
 */
export type Node = Scalar | List | Mapping;

/** `text` is what the author wrote even where YAML sees a number: `007`, not 7. */
export interface Scalar extends Located {
  kind: 'scalar';
  value: null | boolean | number | string;
  isQuoted: boolean;
  span: Span;
}

interface Collection {
  span: Span;
  /** As written, if that is on one line, where it may be a sentence that YAML took for more. */
  line?: string;
  hasAnchor?: boolean;
}

export interface List extends Collection {
  kind: 'list';
  items: Node[];
}

export interface Mapping extends Collection {
  kind: 'mapping';
  entries: Map<string, MappingEntry>;
}

export interface MappingEntry {
  key: Scalar;
  value: Node;
}

export function field(node: Node | undefined, key: string): Node | undefined {
  return node?.kind === 'mapping' ? node.entries.get(key)?.value : undefined;
}

export function isEmpty(node: Node): boolean {
  return node.kind === 'scalar' && node.value === null;
}

/** The items of a list. One value alone is a list of one. */
export function itemsOf(node: Node | undefined): Node[] {
  if (!node || isEmpty(node)) return [];
  return node.kind === 'list' ? node.items : [node];
}

/** The entries of a mapping, or of a list of mappings. */
export function entriesOf(node: Node | undefined): MappingEntry[] {
  return itemsOf(node).flatMap((item) =>
    item.kind === 'mapping' ? [...item.entries.values()] : [],
  );
}

/** The items of a list of names, each of which may be a key that holds its options. */
export function namedItemsOf(node: Node | undefined): { name: Scalar; options?: Node }[] {
  return itemsOf(node).flatMap((item) => [
    ...(item.kind === 'scalar' ? textsOf(item).map((name) => ({ name })) : []),
    ...entriesOf(item)
      .slice(0, 1)
      .map(({ key, value }) => ({ name: key, options: value })),
  ]);
}

export function textOf(node: Node | undefined): Scalar | undefined {
  return node?.kind === 'scalar' && node.value !== null ? node : undefined;
}

export function textsOf(node: Node | undefined): Scalar[] {
  return itemsOf(node).flatMap((item) => textOf(item) ?? []);
}

export function stringsOf(node: Node | undefined): string[] {
  return textsOf(node).map(({ text }) => text);
}

export function stringsByKey(node: Node | undefined): Record<string, string> {
  return Object.fromEntries(
    entriesOf(node).map(({ key, value }) => [key.text, textOf(value)?.text ?? '']),
  );
}

export function numberOf(node: Node | undefined): number | undefined {
  const text = textOf(node)?.text.trim();
  return text && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

/** Also reads the `yes` and `no` of older YAML. */
export function booleanOf(node: Node | undefined): boolean | undefined {
  const text = textOf(node)?.text ?? '';
  if (/^(true|yes|on)$/i.test(text)) return true;
  return /^(false|no|off)$/i.test(text) ? false : undefined;
}

/** A scalar's text with the span inside its quotes, which is what a fix replaces. */
export function nameOf(written: Located): { text: string; span: Span } {
  return { text: written.text, span: spanOfAll(written) };
}

export function toJson(node: Node): Json {
  switch (node.kind) {
    case 'scalar':
      return node.value;
    case 'list':
      return node.items.map(toJson);
    case 'mapping':
      return Object.fromEntries([...node.entries].map(([key, { value }]) => [key, toJson(value)]));
  }
}
