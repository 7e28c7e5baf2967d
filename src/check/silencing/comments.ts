import { extname } from 'node:path';
import { CST } from 'yaml';
import { lexemesOf } from '../../compiler/yaml/documents.ts';
import { locatorOf, type Located } from '../../diagnostics/positions.ts';

/** A comment that is meant for the checker, and the lines that it speaks of. */
export interface Ignore {
  /** From the word `troupe` on. */
  comment: Located;
  firstLine: number;
  lastLine: number;
}

interface Comment {
  start: number;
  text: string;
}

/** Where a value starts and ends. No comment can stand on its later lines. */
type Stretch = [start: number, end: number];

const OPENING = /^(?:#+|\/\/|\{\{!-*)\s*(?=troupe[-_:])/;

/** The entry comes first among `texts`, and is YAML whatever its name. */
export function ignoresIn(texts: ReadonlyMap<string, string>): Ignore[] {
  return [...texts].flatMap(([file, text], index) => {
    // Not just the word, which the line that names a file's schema has too.
    if (!/troupe[-_:]/.test(text)) return [];
    const isYaml = index === 0 || /\.ya?ml$/i.test(file);
    const { comments, values } = isYaml ? scanYaml(text) : scanOther(text, extname(file));
    return place(comments, values, file, text);
  });
}

function place(comments: Comment[], values: Stretch[], file: string, text: string): Ignore[] {
  const locate = locatorOf(file, text);
  const lines = text.split('\n');
  const lastLines = new Map(
    values.map((value) => locate(...value)).map(({ line, endLine }) => [line, endLine]),
  );
  // Backwards, so that each comment in a pile takes the line of the one below it.
  const subjects = new Map<number, number>();
  return comments.toReversed().flatMap(({ start, text: written }) => {
    const { line, column } = locate(start, start);
    const isAlone = lines[line - 1]?.slice(0, column - 1).trim() === '';
    const firstLine = isAlone ? (subjects.get(line + 1) ?? line + 1) : line;
    subjects.set(line, firstLine);
    const lead = OPENING.exec(written)?.[0].length;
    if (lead === undefined) return [];
    const comment: Located = {
      text: written.slice(lead),
      spanOf: (from, to) => locate(start + lead + from, start + lead + to),
    };
    return [{ comment, firstLine, lastLine: lastLines.get(firstLine) ?? firstLine }];
  });
}

/** By the lexer, since a "#" in quotes or in a block of text starts no comment. */
function scanYaml(text: string): { comments: Comment[]; values: Stretch[] } {
  const comments: Comment[] = [];
  const values: Stretch[] = [];
  let previous = '';
  let header: number | undefined;
  for (const { token, offset } of lexemesOf(text)) {
    const type = previous === CST.SCALAR ? 'text' : CST.tokenType(token);
    if (type === 'comment') comments.push({ start: offset, text: token });
    if (type === 'block-scalar-header') header = offset;
    if (type === 'text' || type?.endsWith('quoted-scalar')) {
      if (token.includes('\n')) values.push([header ?? offset, offset + token.trimEnd().length]);
      header = undefined;
    }
    previous = token;
  }
  return { comments, values };
}

function scanOther(text: string, extension: string): { comments: Comment[]; values: Stretch[] } {
  const sign = extension === '.py' ? '#' : /^\.[mc]?[tj]s$/.test(extension) ? '//' : '\\{\\{!-*';
  const matches = text.matchAll(new RegExp(`(?<!\\S)${sign} *troupe.*`, 'g'));
  return {
    comments: Array.from(matches, ({ 0: written, index }) => ({ start: index, text: written })),
    values: [],
  };
}
