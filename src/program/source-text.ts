import type { Span } from '../diagnostics/diagnostic.ts';
import type { Expression } from './expression.ts';

/** Gives the text that the author wrote for a part of the bot. */
export interface SourceText {
  at: (span: Span) => string;
  of: (expression: Expression) => string;
}

export function sourceTextOf(texts: ReadonlyMap<string, string>): SourceText {
  const files = new Map([...texts].map(([file, text]) => [file, text.split('\n')]));
  function at({ file, line, column, endLine, endColumn }: Span): string {
    const lines = files.get(file)?.slice(line - 1, endLine) ?? [];
    return lines
      .map((text, index) =>
        text.slice(
          index === 0 ? column - 1 : 0,
          line + index === endLine ? endColumn - 1 : undefined,
        ),
      )
      .join('\n');
  }
  function of(expression: Expression): string {
    if (expression.kind !== 'literal') return at(expression.span);
    if (expression.value === null) return 'None';
    return typeof expression.value === 'string' ? expression.value : at(expression.span);
  }
  return { at, of };
}
