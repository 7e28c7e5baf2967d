import type { MarkedToken, Token, Tokens } from 'marked';
import { withValues, type TextRange, type Words } from '../markdown/literal.ts';
import { isBuiltIn, numbersOf, readMarkdown } from '../markdown/read.ts';
import { printable } from './printable.ts';
import { style } from './style.ts';
import { hangingIndent, indent, pad, widthOf, wrapPlain, wrapStyled } from './wrap.ts';

const MIN_BLOCK_WIDTH = 8;
/** One line with no Markdown in it. A greeting often is, and the lexer's first run is slow. */
const BARE_PROSE = /^[a-z](?:[a-z\d' ]|[,.?!](?= |$))*$/i;
const MIN_COLUMN_WIDTH = 6;

/** Markdown, whole or still being written, as styled rows no wider than `width`. */
export function markdownLines(source: string, width: number, literal?: TextRange[]): string[] {
  const words = printableWords(source, literal);
  if (BARE_PROSE.test(words.text) && width >= MIN_BLOCK_WIDTH) return wrapStyled(words.text, width);
  return blocks(readMarkdown(words), width);
}

/** Cleaning shortens the text, so its literal parts are found again. */
function printableWords(source: string, literal: TextRange[] = []): Words {
  const edges = [0, ...literal.flat()];
  const parts = edges.map((edge, at) => printable(source.slice(edge, edges[at + 1])));
  return withValues((value) =>
    parts
      .map((part, at) => (at % 2 ? value(part) : part))
      .join('')
      .trimEnd(),
  );
}

function blocks(tokens: Token[], width: number, gap = ['']): string[] {
  return tokens
    .filter(isBuiltIn)
    .map((token) => block(token, width))
    .filter((rows) => rows.length > 0)
    .flatMap((rows, index) => (index > 0 ? [...gap, ...rows] : rows));
}

function block(token: MarkedToken, width: number): string[] {
  if (token.type === 'space' || token.type === 'checkbox' || token.type === 'def') return [];
  if (width < MIN_BLOCK_WIDTH) return wrapPlain(token.raw.trimEnd(), Math.max(width, 2));
  switch (token.type) {
    case 'heading': {
      const paint = token.depth === 1 ? style.bold.underline : style.bold;
      return wrapStyled(paint(inline(token.tokens)), width);
    }
    case 'paragraph':
    case 'text':
      return wrapStyled(inline(token.tokens ?? [token]), width);
    case 'code': {
      const code = wrapPlain(token.text, width - 2).map((row) => style.cyan(row));
      const language = token.lang ? wrapStyled(style.dim(token.lang), width - 2) : [];
      return indent([...language, ...code]);
    }
    case 'blockquote':
      return indent(blocks(token.tokens, width - 2), style.dim('│ '));
    case 'list':
      return list(token, width);
    case 'table': {
      const cells = (row: Tokens.TableCell[]): string[] => row.map((cell) => inline(cell.tokens));
      const { header, rows, align } = token;
      return tableLines({ header: cells(header), rows: rows.map(cells), align }, width);
    }
    case 'hr':
      return [style.dim('─'.repeat(Math.min(width, 40)))];
    default:
      return wrapPlain(token.raw.trimEnd(), width);
  }
}

function list(token: Tokens.List, width: number): string[] {
  const { items, ordered, loose } = token;
  const numbers = numbersOf(token).map(String);
  const digits = numbers.reduce((most, { length }) => Math.max(most, length), 0);
  const gap = loose ? [''] : [];
  return items.flatMap((item, index) => {
    const bullet = ordered ? `${(numbers[index] ?? '').padStart(digits)}. ` : '• ';
    const marker = item.task ? `${ordered ? bullet : ''}[${item.checked ? 'x' : ' '}] ` : bullet;
    const rows = blocks(item.tokens, width - widthOf(marker), gap);
    return [
      ...(index > 0 ? gap : []),
      ...hangingIndent(rows.length > 0 ? rows : [''], style.dim(marker)),
    ];
  });
}

function inline(tokens: Token[]): string {
  return tokens.filter(isBuiltIn).map(span).join('');
}

function span(token: MarkedToken): string {
  switch (token.type) {
    case 'strong':
      return style.bold(inline(token.tokens));
    case 'em':
      return style.italic(inline(token.tokens));
    case 'del':
      // Without styles, a deletion keeps its tildes.
      return style.level > 0
        ? style.strikethrough(inline(token.tokens))
        : `~~${inline(token.tokens)}~~`;
    case 'codespan':
      return style.cyan(token.text);
    case 'link':
    case 'image':
      return link(token);
    case 'br':
      return '\n';
    case 'checkbox':
      return '';
    case 'escape':
      return token.text;
    case 'text':
      // An entity can stand for a control character, so the text is cleaned again.
      return token.tokens ? inline(token.tokens) : printable(token.text);
    default:
      return token.raw;
  }
}

/** The address is always shown, so that a link's text can't disguise it. */
function link({ href, text, tokens }: Tokens.Link | Tokens.Image): string {
  const address = style.blue.underline;
  const isBare = text === '' || [text, `mailto:${text}`, `http://${text}`].includes(href);
  return isBare
    ? address(printable(text || href))
    : `${inline(tokens)} (${address(printable(href))})`;
}

interface Table {
  header: string[];
  rows: string[][];
  align: ('left' | 'center' | 'right' | null)[];
}

/** A ruled table of styled cells, or one record after another where that can't fit. */
function tableLines(table: Table, width: number): string[] {
  const widths = columnWidths(table, width - 3 * table.header.length - 1);
  if (!widths) return recordLines(table, width);

  const rule = (left: string, middle: string, right: string): string =>
    style.dim(left + widths.map((each) => '─'.repeat(each + 2)).join(middle) + right);
  const bar = style.dim('│');
  const rowLines = (row: string[]): string[] => {
    const cells = widths.map((each, column) => wrapStyled(row[column] ?? '', each));
    return Array.from({ length: Math.max(...cells.map((cell) => cell.length)) }, (_, line) => {
      const parts = widths.map((each, column) =>
        aligned(cells[column]?.[line] ?? '', each, table.align[column]),
      );
      return `${bar} ${parts.join(` ${bar} `)} ${bar}`;
    });
  };
  return [
    rule('╭', '┬', '╮'),
    ...rowLines(table.header.map((cell) => style.bold(cell))),
    rule('├', '┼', '┤'),
    ...table.rows.flatMap(rowLines),
    rule('╰', '┴', '╯'),
  ];
}

/** Narrows the widest columns until all fit. */
function columnWidths({ header, rows }: Table, room: number): number[] | undefined {
  const natural = header.map((title, column) =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[column] ?? '')), widthOf(title)),
  );
  for (let limit = room; limit >= MIN_COLUMN_WIDTH; limit--) {
    const widths = natural.map((each) => Math.min(each, limit));
    if (widths.reduce((sum, each) => sum + each, 0) <= room) return widths;
  }
  return undefined;
}

function aligned(text: string, width: number, align: Table['align'][number] = null): string {
  const spare = Math.max(width - widthOf(text), 0);
  const before = align === 'right' ? spare : align === 'center' ? Math.floor(spare / 2) : 0;
  return pad(' '.repeat(before) + text, width);
}

function recordLines({ header, rows }: Table, width: number): string[] {
  if (rows.length === 0) return wrapStyled(header.join(', '), width);
  return rows.flatMap((row, index) => [
    ...(index > 0 ? [''] : []),
    ...row.flatMap((cell, column) =>
      wrapStyled(`${style.bold(header[column] ?? '')}: ${cell}`, width),
    ),
  ]);
}
