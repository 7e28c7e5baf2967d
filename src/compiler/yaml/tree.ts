import { isAlias, isMap, isScalar, type ParsedNode, type Scalar as YamlScalar } from 'yaml';
import type { Alias, YAMLMap } from 'yaml';
import { scalarLocator, type Located } from '../../diagnostics/positions.ts';
import { quote, type Report } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { BOUNDS } from '../bounds.ts';
import { itemsOf, type MappingEntry, type Node, type Scalar } from './node.ts';
import { needsQuotes, startsWithSign, textCutByComment, type UnquotedText } from './quoting.ts';
import { lookAlikeBarAt, tooDeep } from './syntax-errors.ts';

interface TreeBuilder {
  source: Located;
  /** By their offsets: the values that the parser was given placeholders for. */
  unquotedTexts: ReadonlyMap<number, UnquotedText>;
  report: Report;
  anchors: Map<string, Node>;
  /** What the aliases so far stand for. */
  aliased: { values: number; characters: number };
  isRefused: boolean;
}

/** Turns the parser's nodes into ours. Undefined if they pass a bound, or an alias is unknown. */
export function buildTree(
  contents: ParsedNode | null,
  source: Located,
  unquotedTexts: ReadonlyMap<number, UnquotedText>,
  report: Report,
): Node | undefined {
  const aliased = { values: 0, characters: 0 };
  const walk: TreeBuilder = {
    source,
    unquotedTexts,
    report,
    anchors: new Map(),
    aliased,
    isRefused: false,
  };
  const tree = contents ? build(contents, 0, walk) : nothingAt(0, walk);
  return walk.isRefused ? undefined : tree;
}

function build(parsed: ParsedNode, depth: number, walk: TreeBuilder): Node {
  const [start, end] = parsed.range;
  if (depth > BOUNDS.yamlDepth && !walk.isRefused) {
    walk.report.error(tooDeep(walk.source.spanOf(start, start + 1)));
    walk.isRefused = true;
  }
  if (walk.isRefused) return nothingAt(start, walk);
  if (isAlias(parsed)) return resolveAlias(parsed, depth, walk);

  const written = walk.source.text.slice(start, end).trimEnd();
  const shape = {
    span: walk.source.spanOf(start, start + written.length),
    ...(!written.includes('\n') && { line: written }),
    hasAnchor: parsed.anchor !== undefined,
  };
  let node: Node;
  if (isScalar(parsed)) {
    node = buildScalar(parsed, written, walk);
  } else if (written.startsWith('{{')) {
    walk.report.error(needsQuotes(walk.source, start, end, startsWithSign(written)));
    node = textAt(written, start, walk);
  } else if (isMap(parsed)) {
    node = { kind: 'mapping', entries: buildEntries(parsed, depth, walk), ...shape };
  } else {
    const items = parsed.items.map((item) => build(item, depth + 1, walk));
    node = { kind: 'list', items, ...shape };
  }
  if (parsed.anchor !== undefined) walk.anchors.set(parsed.anchor, node);
  return node;
}

function buildScalar(parsed: YamlScalar.Parsed, written: string, walk: TreeBuilder): Scalar {
  const { source } = walk;
  const [start] = parsed.range;
  const meant = walk.unquotedTexts.get(start)?.text;
  if (meant !== undefined) return textAt(meant, source.text.indexOf(meant, start), walk);
  const lookAlike = parsed.type === 'PLAIN' ? lookAlikeBarAt(source, start, written) : undefined;
  if (lookAlike) walk.report.warning(lookAlike);
  const { value } = parsed;
  const text = typeof value === 'string' ? value : parsed.source;
  const isData = value === null || typeof value === 'boolean' || typeof value === 'number';
  return {
    kind: 'scalar',
    value: isData ? value : text,
    text,
    isQuoted: parsed.type !== 'PLAIN',
    span: source.spanOf(start, start + written.length),
    spanOf: scalarLocator(text, written, start, source.spanOf),
  };
}

function buildEntries(
  parsed: YAMLMap.Parsed,
  depth: number,
  walk: TreeBuilder,
): Map<string, MappingEntry> {
  const entries = new Map<string, MappingEntry>();
  const own = new Map<string, Scalar>();
  for (const pair of parsed.items) {
    const key = build(pair.key, depth + 1, walk);
    const name = key.kind === 'scalar' ? key.text : '';
    const value = pair.value
      ? (restoreCutText(name, pair.value, walk) ?? build(pair.value, depth + 1, walk))
      : nothingAt(pair.key.range[1], walk);
    const first = own.get(name);
    if (key.kind !== 'scalar' || (name === '<<' && !isMergeable(value))) {
      if (!walk.isRefused) reportKey(key, walk.report);
    } else if (name === '<<') {
      const merged = itemsOf(value).flatMap((each) =>
        each.kind === 'mapping' ? [...each.entries] : [],
      );
      for (const [each, entry] of merged) if (!entries.has(each)) entries.set(each, entry);
    } else if (first && !walk.isRefused) {
      walk.report.error({
        code: 'duplicate-key',
        message: `${quote(name)} is already a key here, on line ${first.span.line}`,
        span: key.span,
        remedy: 'remove or rename one of the two; in a list, each item starts with "- "',
      });
    } else {
      own.set(name, key);
      entries.set(name, { key, value });
    }
  }
  return entries;
}

function isMergeable(value: Node): boolean {
  return itemsOf(value).every(({ kind }) => kind === 'mapping');
}

function reportKey(key: Node, report: Report): void {
  const isMerge = key.kind === 'scalar';
  report.error({
    code: 'wrong-type',
    message: isMerge ? '"<<" can only merge mappings' : `a key must be text, not a ${key.kind}`,
    span: key.span,
    remedy: isMerge ? 'give it the alias of a mapping, as in "<<: *defaults"' : 'put it in quotes',
  });
}

/** Reports text that a comment cut short. Returns the whole text if that is surely what was meant. */
function restoreCutText(key: string, parsed: ParsedNode, walk: TreeBuilder): Scalar | undefined {
  if (!isScalar(parsed) || parsed.type !== 'PLAIN') return undefined;
  const [start, end] = parsed.range;
  const cut = textCutByComment(walk.source, key, [start, end]);
  if (!cut) return undefined;
  walk.report[cut.isSure ? 'error' : 'warning'](cut.problem);
  if (!cut.isSure) return undefined;
  return textAt(cut.text, walk.source.text.indexOf(cut.text, start), walk);
}

function resolveAlias(alias: Alias.Parsed, depth: number, walk: TreeBuilder): Node {
  const { source, report, anchors, aliased } = walk;
  const [start, end] = alias.range;
  const span = source.spanOf(start, end);
  const node = anchors.get(alias.source);
  if (!node && alias.source.endsWith('*')) {
    report.error(needsQuotes(source, start, end, startsWithSign('*')));
    return textAt(source.text.slice(start, end), start, walk);
  }
  if (!node) {
    report.error({
      code: 'unknown-anchor',
      message: `no value above this line has the anchor ${quote(`&${alias.source}`)}`,
      span,
      ...didYouMean(
        { text: alias.source, span: source.spanOf(start + 1, end) },
        anchors.keys(),
        'define it before it is used or, if this is text, put it in quotes',
      ),
    });
  } else if (depth + measure(node, aliased) > BOUNDS.yamlDepth) {
    report.error(tooDeep(span));
  } else if (
    aliased.values > BOUNDS.aliasedValues ||
    aliased.characters > BOUNDS.aliasedCharacters
  ) {
    report.error({
      code: 'too-large',
      message: `the aliases up to here stand for more than ${BOUNDS.aliasedValues} values or ${BOUNDS.aliasedCharacters} characters`,
      span,
      remedy: 'share steps by calling an agent, and text through a file in prompts/',
    });
  } else {
    return node;
  }
  walk.isRefused = true;
  return nothingAt(start, walk);
}

/** Adds a node to the totals, and gives its height. */
function measure(node: Node, totals: TreeBuilder['aliased']): number {
  totals.values++;
  if (node.kind === 'scalar') {
    totals.characters += node.text.length;
    return 0;
  }
  const children =
    node.kind === 'list' ? node.items : [...node.entries.values()].map(({ value }) => value);
  return 1 + children.reduce((height, child) => Math.max(height, measure(child, totals)), 0);
}

function textAt(text: string, offset: number, { source }: TreeBuilder): Scalar {
  const spanOf = scalarLocator(text, text, offset, source.spanOf);
  return {
    kind: 'scalar',
    value: text,
    text,
    isQuoted: true,
    span: spanOf(0, text.length),
    spanOf,
  };
}

function nothingAt(offset: number, walk: TreeBuilder): Scalar {
  return { ...textAt('', offset, walk), value: null };
}
