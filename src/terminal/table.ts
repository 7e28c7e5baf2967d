import { style } from './style.ts';
import { pad, widthOf, wrapStyled } from './wrap.ts';

export interface Table {
  header: string[];
  rows: string[][];
  align: ('left' | 'center' | 'right' | null)[];
}

const NARROWEST_COLUMN = 6;

/** A ruled table of styled cells, or one record after another where that can't fit. */
export function tableLines(table: Table, width: number): string[] {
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
  for (let limit = room; limit >= NARROWEST_COLUMN; limit--) {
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
