import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { DomUtils, parseDocument } from 'htmlparser2';
import type { ParsedDocument } from '../../document.ts';
import { sectionsOf, type TextBlock } from './outline.ts';

const HIDDEN_TAGS = /^(title|script|style|noscript|template|svg|iframe|select|nav)$/;
const BOILERPLATE_TAGS = /^(header|footer|aside)$/;
const BOILERPLATE_ROLES = /^(navigation|banner|contentinfo|search)$/;
const BLOCK =
  /^(p|div|section|article|header|footer|aside|li|ul|ol|dt|dd|blockquote|details|summary|figcaption|caption|address|hr|tr|td|th)$/;

/** The page's main content, and the links of the whole page. */
export function readHtml(html: string): ParsedDocument {
  const { children } = parseDocument(html);
  const all = (name: string): Element[] => DomUtils.getElementsByTagName(name, children);
  const main = DomUtils.findOne(
    (element) => (element.name === 'main' || element.attribs.role === 'main') && !isHidden(element),
    children,
  );
  const blocks = blocksOf(main ? [main] : children, main !== null);
  const [title] = all('title');
  const needsTitle =
    title && blocks.some(({ text }) => text) && !blocks.some(({ level }) => level === 1);
  if (needsTitle) blocks.unshift({ text: oneLine(DomUtils.textContent(title)), level: 1 });
  return {
    sections: sectionsOf(blocks),
    links: all('a').flatMap(({ attribs }) => attribs.href ?? []),
    base: all('base')[0]?.attribs.href,
  };
}

function blocksOf(nodes: AnyNode[], isContent: boolean): TextBlock[] {
  const blocks: TextBlock[] = [];
  let pending = '';
  const flush = (): void => {
    blocks.push({ text: pending.split('\n').map(oneLine).join('\n').trim() });
    pending = '';
  };
  const visit = (node: AnyNode, inContent: boolean): void => {
    if (isText(node)) pending += node.data.replace(/\s+/g, ' ');
    if (!isTag(node) || isHidden(node) || (!inContent && BOILERPLATE_TAGS.test(node.name))) return;
    const whole = wholeBlock(node);
    if (whole || BLOCK.test(node.name)) flush();
    if (whole) {
      blocks.push(whole);
      return;
    }
    if (node.name === 'br') pending += '\n';
    for (const child of node.children) visit(child, inContent || node.name === 'article');
    if (BLOCK.test(node.name)) flush();
  };
  for (const node of nodes) visit(node, isContent);
  flush();
  return blocks;
}

function wholeBlock(element: Element): TextBlock | undefined {
  const { name } = element;
  if (/^h[1-6]$/.test(name)) return { text: lineOf(element), level: Number(name[1]) };
  if (name === 'pre') return { text: DomUtils.textContent(element) };
  if (name !== 'table') return undefined;
  // A table that holds headings or tables is there for layout.
  if (DomUtils.existsOne((inner) => /^(h[1-6]|table)$/.test(inner.name), element.children))
    return undefined;
  const rows = DomUtils.findAll((inner) => /^(tr|caption)$/.test(inner.name), element.children);
  const lines = rows.map((row) =>
    row.name === 'tr' ? row.children.filter(isTag).map(lineOf).join(' | ') : lineOf(row),
  );
  return { text: lines.join('\n') };
}

function isHidden({ name, attribs }: Element): boolean {
  return (
    HIDDEN_TAGS.test(name) ||
    BOILERPLATE_ROLES.test(attribs.role ?? '') ||
    'hidden' in attribs ||
    /\b(headerlink|hash-link)\b/.test(attribs.class ?? '')
  );
}

function lineOf({ children }: Element): string {
  return oneLine(
    blocksOf(children, true)
      .map(({ text }) => text)
      .join(' '),
  );
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
