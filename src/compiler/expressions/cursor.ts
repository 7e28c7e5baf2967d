import type { Span } from '../../diagnostics/diagnostic.ts';
import type { Located } from '../../diagnostics/positions.ts';
import type { Problem } from '../../diagnostics/report.ts';
import type { Scope } from '../scope.ts';

/** A place in the text of an expression. Names may hold spaces, so there is no separate lexer. */
export interface ParseCursor {
  source: Located;
  at: number;
  scope: Scope;
  /** In a condition a bare word stands for itself. In `${...}` it is an error. */
  isCondition: boolean;
  depth: number;
  terms: number;
}

/** Unwinds the parser: after a syntax error, the rest of the expression means nothing. */
export class ExpressionSyntaxError extends Error {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem.message);
    this.problem = problem;
  }
}

/** Skips white space, and gives the offset of what follows. */
export function skipSpace(cursor: ParseCursor): number {
  while (/\s/.test(cursor.source.text.charAt(cursor.at))) cursor.at++;
  return cursor.at;
}

/** What a sticky pattern matches at an offset. */
export function matchAt(text: string, at: number, pattern: RegExp): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

/** Moves past what comes next, if a sticky pattern matches it. */
export function take(cursor: ParseCursor, pattern: RegExp): string | undefined {
  const before = cursor.at;
  const found = matchAt(cursor.source.text, skipSpace(cursor), pattern);
  cursor.at = found === undefined ? before : cursor.at + found.length;
  return found;
}

export function spanFrom(cursor: ParseCursor, start: number): Span {
  return cursor.source.spanOf(start, cursor.at);
}

/** Throws a syntax error that points at the next token. */
export function fail(
  cursor: ParseCursor,
  message: string,
  remedy: string,
  corrected?: string,
): never {
  const before = cursor.at;
  const start = skipSpace(cursor);
  const next = take(cursor, /[\p{L}\p{N}_]+|[=!<>&|]+|[^]/uy);
  const span = next === undefined ? cursor.source.spanOf(before, before) : spanFrom(cursor, start);
  const fix = corrected === undefined ? {} : { fix: { span, text: corrected } };
  throw new ExpressionSyntaxError({ code: 'bad-expression', message, span, remedy, ...fix });
}

export function close(cursor: ParseCursor, bracket: ')' | ']'): void {
  if (take(cursor, bracket === ')' ? /\)/y : /\]/y) !== undefined) return;
  fail(cursor, `a "${bracket}" is missing here`, 'close each bracket that is opened');
}

const STRING =
  /r?(?:"(?:\\[^]|[^"\\])*"|'(?:\\[^]|'(?=\p{L})|[^'\\])*'|[“”][^“”"]*[“”"]|‘(?:’(?=\p{L})|[^’])*’)/uy;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t' };

/** Text in quotes. As in Python, an unknown escape keeps its backslash, and `r"..."` keeps all. */
export function takeString(cursor: ParseCursor): string | undefined {
  const written = take(cursor, STRING);
  if (written === undefined) {
    const isOpen = matchAt(cursor.source.text, skipSpace({ ...cursor }), /r?["'“‘]/y) !== undefined;
    return isOpen
      ? fail(cursor, 'this quote is never closed', 'end the text with the same quote')
      : undefined;
  }
  if (written.startsWith('r')) return written.slice(2, -1);
  return written.slice(1, -1).replace(/\\(["'\\nt])/g, (_, sign: string) => ESCAPES[sign] ?? sign);
}
