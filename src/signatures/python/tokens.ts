// Cuts Python into logical lines. Lezer's grammar lacks some valid syntax, and its recovery can
// swallow the functions that follow, so it is given one declaration at a time.
import { spanOnLine, ToolFileError, type SourceFile } from '../source.ts';

export interface Token {
  kind: 'name' | 'number' | 'string' | 'symbol';
  text: string;
  line: number;
  column: number;
  /** How many brackets are around it. */
  depth: number;
}

export interface LogicalLine {
  indent: string;
  tokens: [Token, ...Token[]];
}

const SPACE = /[ \t\f]+|#[^\n]*|\\\n/y;
const STRING_START = /([bfrtu]{0,2})('''|"""|'|")/iy;
const PATTERNS: [Token['kind'], RegExp][] = [
  ['name', /[_\p{XID_Start}]\p{XID_Continue}*/uy],
  ['number', /0[box][\da-f_]+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:e[+-]?\d[\d_]*)?j?/iy],
  ['symbol', /\.\.\.|->|!=|(?:\*\*|\/\/|<<|>>|[-+*/%@&|^<>=:])=?|[~.,;()[\]{}]/y],
];
const CLOSERS = new Map([
  ['(', ')'],
  ['[', ']'],
  ['{', '}'],
]);

export function syntaxError(
  file: SourceFile,
  { line, column, text }: Pick<Token, 'line' | 'column' | 'text'>,
  cause: string,
  remedy: string,
): ToolFileError {
  const span = spanOnLine(file, line, column, text.split('\n')[0]?.length);
  const message = `this is not valid Python: ${cause}`;
  return new ToolFileError({ code: 'tool-syntax', message, span, remedy });
}

export function linesOf(file: SourceFile): LogicalLine[] {
  const { text } = file;
  const lines: LogicalLine[] = [];
  const brackets: Token[] = [];
  let current: LogicalLine | undefined;
  let [at, line, lineStart, logicalStart] = [0, 1, 0, 0];
  while (at < text.length) {
    let passed = text[at] === '\n' ? '\n' : matchAt(SPACE, text, at)?.[0];
    if (passed === undefined) {
      const place = { line, column: at - lineStart + 1 };
      const token = { ...place, ...tokenAt(file, at, place), depth: 0 };
      token.depth = trackBrackets(file, brackets, token);
      if (current) current.tokens.push(token);
      else {
        const indent = /^(?:[ \t\f]*\f)?([ \t]*)/.exec(text.slice(logicalStart, at))?.[1] ?? '';
        lines.push((current = { indent, tokens: [token] }));
      }
      passed = token.text;
    } else if (passed === '\n' && brackets.length === 0) {
      [current, logicalStart] = [undefined, at + 1];
    }
    if (passed.includes('\n')) {
      line += passed.split('\n').length - 1;
      lineStart = at + passed.lastIndexOf('\n') + 1;
    }
    at += passed.length;
  }
  const open = brackets.at(-1);
  if (open) {
    const remedy = `close it with "${CLOSERS.get(open.text) ?? ''}"`;
    throw syntaxError(file, open, `this "${open.text}" is never closed`, remedy);
  }
  return lines;
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function tokenAt(
  file: SourceFile,
  at: number,
  place: Pick<Token, 'line' | 'column'>,
): Pick<Token, 'kind' | 'text'> {
  const start = matchAt(STRING_START, file.text, at);
  if (start) {
    const end = endOfString(file.text, start);
    if (end < Infinity) return { kind: 'string', text: file.text.slice(at, end) };
    const remedy = `close it with ${start[2] ?? ''}`;
    throw syntaxError(file, { ...place, text: start[0] }, 'this string is never closed', remedy);
  }
  for (const [kind, pattern] of PATTERNS) {
    const text = matchAt(pattern, file.text, at)?.[0];
    if (text) return { kind, text };
  }
  const code = file.text.codePointAt(at) ?? 0;
  const text = String.fromCodePoint(code);
  const number = `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
  const shown = /\p{C}/u.test(text) ? number : `"${text}" (${number})`;
  const cause = `${shown} can't stand outside a string`;
  throw syntaxError(
    file,
    { ...place, text },
    cause,
    'remove it, or type the character it stands for',
  );
}

/** Notes a bracket that opens or closes, and gives the token's depth. */
function trackBrackets(file: SourceFile, brackets: Token[], token: Token): number {
  if (CLOSERS.has(token.text)) return brackets.push(token) - 1;
  if (!/^[)\]}]$/.test(token.text)) return brackets.length;
  const open = brackets.pop();
  if (!open) throw syntaxError(file, token, `this "${token.text}" closes nothing`, 'remove it');
  const closer = CLOSERS.get(open.text) ?? '';
  if (closer === token.text) return brackets.length;
  const cause = `this "${token.text}" does not match the "${open.text}" on line ${open.line}`;
  throw syntaxError(file, token, cause, `close that with "${closer}" first`);
}

/** Infinity, here and below, where the end never comes. */
function endOfString(text: string, start: RegExpExecArray): number {
  const [opening, prefix = '', quote = ''] = start;
  const hasFields = /[ft]/i.test(prefix);
  let at = start.index + opening.length;
  while (at < text.length) {
    if (text.startsWith(quote, at)) return at + quote.length;
    if (text[at] === '\n' && quote.length === 1) break;
    if (text[at] === '\\') at += hasFields && text[at + 1] === '{' ? 1 : 2;
    else if (!hasFields || text[at] !== '{') at += 1;
    else at = text[at + 1] === '{' ? at + 2 : endOfField(text, at + 1);
  }
  return Infinity;
}

/** The `{field}` of an f-string is code, which may hold strings in the same quotes. */
function endOfField(text: string, from: number): number {
  let [at, depth] = [from, 0];
  while (at < text.length) {
    const character = text.charAt(at);
    if (depth === 0 && character === '}') return at + 1;
    if (depth === 0 && character === ':') return endOfFormat(text, at + 1);
    if ('([{'.includes(character)) depth += 1;
    if (')]}'.includes(character)) depth -= 1;
    const start = matchAt(STRING_START, text, at);
    at = start ? endOfString(text, start) : at + (matchAt(/\w+|#.*/y, text, at)?.[0].length ?? 1);
  }
  return Infinity;
}

function endOfFormat(text: string, from: number): number {
  let at = from;
  while (at < text.length) {
    if (text[at] === '}') return at + 1;
    at = text[at] === '{' ? endOfField(text, at + 1) : at + 1;
  }
  return Infinity;
}
