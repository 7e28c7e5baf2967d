import type { SourceFile } from '../source.ts';
import { checkLine, headerEnd } from './syntax-errors.ts';
import { linesOf, syntaxError, type LogicalLine, type Token } from './tokens.ts';

export interface Statement {
  /** Of a compound statement, those before its colon. */
  tokens: Token[];
  body: Statement[];
}

interface IndentedBlock {
  indent: string;
  statements: Statement[];
}

/** The top-level statements of a file, each with what is indented under it. */
export function statementsOf(file: SourceFile): Statement[] {
  const top: IndentedBlock = { indent: '', statements: [] };
  const blocks = [top];
  let opened: { colon: Token; body: Statement[] } | undefined;
  for (const line of linesOf(file)) {
    const outer = blocks.at(-1) ?? top;
    if (opened) {
      if (widthOf(line.indent) <= widthOf(outer.indent)) throw emptyBlock(file, opened.colon);
      blocks.push({ indent: line.indent, statements: opened.body });
    }
    const block = closeBlocksAround(file, line, blocks);
    checkLine(file, line);
    const statements = statementsOn(line.tokens);
    for (const statement of statements) block.statements.push(statement);
    const last = line.tokens.at(-1);
    opened = last?.text === ':' ? { colon: last, body: statements[0]?.body ?? [] } : undefined;
  }
  if (opened) throw emptyBlock(file, opened.colon);
  return top.statements;
}

/** Closes the blocks that are deeper than a line, and gives the one that it belongs to. */
function closeBlocksAround(
  file: SourceFile,
  { indent, tokens }: LogicalLine,
  blocks: IndentedBlock[],
): IndentedBlock {
  blocks.length = blocks.findLastIndex((block) => widthOf(block.indent) <= widthOf(indent)) + 1;
  const block = blocks.at(-1);
  if (block?.indent.length === indent.length && widthOf(block.indent) === widthOf(indent)) {
    return block;
  }
  const cause = 'this line is not indented like any block around it';
  const remedy = 'line it up with its block, using only spaces or only tabs';
  throw syntaxError(file, tokens[0], cause, remedy);
}

function widthOf(indent: string): number {
  let width = 0;
  for (const character of indent) width += character === '\t' ? 8 - (width % 8) : 1;
  return width;
}

function emptyBlock(file: SourceFile, colon: Token): Error {
  const remedy = 'indent its body, or write "pass" there';
  return syntaxError(file, colon, 'no indented block follows this line', remedy);
}

function statementsOn(tokens: Token[]): Statement[] {
  const end = headerEnd(tokens);
  if (end >= 0)
    return [{ tokens: tokens.slice(0, end), body: statementsOn(tokens.slice(end + 1)) }];
  const parts: Token[][] = [[]];
  for (const token of tokens) {
    if (token.text === ';') parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.filter((part) => part.length > 0).map((part) => ({ tokens: part, body: [] }));
}
