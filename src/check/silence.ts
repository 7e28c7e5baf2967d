import { extname } from 'node:path';
import { CST } from 'yaml';
import { append } from '../collections.ts';
import { lexemesOf } from '../compiler/yaml/documents.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { locatorOf, slice, spanOfAll, type Located } from '../diagnostics/positions.ts';
import { listed, quote, reportInto, type Problem } from '../diagnostics/report.ts';
import { closest } from '../diagnostics/suggest.ts';

const DIRECTIVE = 'troupe-ignore';
/** The directive, then codes between commas. What follows them is the author's reason. */
const PARTS = /^(troupe[-_:] ?[\w-]*):? *(\w[\w-]*(?: *, *\w[\w-]*)*)?/;

/**
 * Drops the findings that comments silence, and warns of each comment that does nothing.
 * `fatal` are the errors that leave no bot to run.
 */
export function silence(
  found: Diagnostic[],
  ignores: Ignore[],
  fatal: ReadonlySet<Diagnostic>,
): Diagnostic[] {
  if (ignores.length === 0) return found;
  const findingsFor = indexByLine(found);
  const silenced = new Set<Diagnostic>();
  const warnings: Diagnostic[] = [];
  const { warning } = reportInto(warnings);

  for (const ignore of ignores) {
    const here = findingsFor(ignore);
    for (const code of codesIn(ignore.comment, warning)) {
      const named = here.filter((each) => each.code === code.text);
      for (const each of named) if (!fatal.has(each)) silenced.add(each);
      if (named.some((each) => fatal.has(each))) warning(unsilenceable(code));
      // After a fatal error some rules have not run, so the comment may yet be needed.
      else if (named.length === 0 && fatal.size === 0) warning(unused(code, here));
    }
  }
  return [...found.filter((each) => !silenced.has(each)), ...warnings];
}

function indexByLine(found: Diagnostic[]): (ignore: Ignore) => Diagnostic[] {
  const byLine = new Map<string, Diagnostic[]>();
  for (const each of found) append(byLine, `${each.span.file}:${each.span.line}`, each);
  return ({ comment, firstLine, lastLine }) => {
    const { file } = spanOfAll(comment);
    return Array.from(
      { length: lastLine - firstLine + 1 },
      (_, index) => byLine.get(`${file}:${firstLine + index}`) ?? [],
    ).flat();
  };
}

function codesIn(comment: Located, warn: (problem: Problem) => void): Located[] {
  const [whole = '', directive = '', list = ''] = PARTS.exec(comment.text) ?? [];
  const span = comment.spanOf(0, directive.length);
  const remedy = `write "${DIRECTIVE}" and the code in the finding's brackets, as in "${DIRECTIVE} missing-source"`;
  if (directive !== DIRECTIVE) {
    const isMeant = /^troupe[-_:] ?(ignore|disable)/.test(directive);
    if (isMeant || closest(directive, [DIRECTIVE])?.sure) {
      warn({ code: 'bad-ignore', message: `${quote(directive)} silences nothing`, span, remedy });
    }
    return [];
  }
  if (list === '') warn({ code: 'bad-ignore', message: 'this names no rule', span, remedy });
  const start = whole.length - list.length;
  return Array.from(list.matchAll(/[\w-]+/g), ({ 0: code, index }) =>
    slice(comment, start + index, start + index + code.length),
  );
}

function unsilenceable(code: Located): Problem {
  return {
    code: 'bad-ignore',
    message: `${quote(code.text)} can't be silenced, since the bot can't run with this error`,
    span: spanOfAll(code),
    remedy: 'mend the error, and remove this comment',
  };
}

function unused(code: Located, here: Diagnostic[]): Problem {
  const codes = [...new Set(here.map((each) => each.code))];
  const span = spanOfAll(code);
  const meant = closest(code.text, codes);
  if (meant) {
    return {
      code: 'bad-ignore',
      message: `${quote(code.text)} is not the code of this finding`,
      span,
      remedy: `did you mean ${quote(meant.name)}?`,
      ...(meant.sure && { fix: { span, text: meant.name } }),
    };
  }
  return {
    code: 'unused-ignore',
    message: `there is no ${quote(code.text)} to silence here`,
    span,
    remedy:
      codes.length > 0
        ? `remove it, or write ${listed(codes.map(quote), 'or')}`
        : 'remove it, or move it to the line of the finding',
  };
}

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
type TextRange = [start: number, end: number];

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

function place(comments: Comment[], values: TextRange[], file: string, text: string): Ignore[] {
  const locate = locatorOf(file, text);
  const lines = text.split('\n');
  const lastLines = new Map(
    values.map((value) => locate(...value)).map(({ line, endLine }) => [line, endLine]),
  );
  // Backwards, so that consecutive comments all apply to the line below the last.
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
function scanYaml(text: string): { comments: Comment[]; values: TextRange[] } {
  const comments: Comment[] = [];
  const values: TextRange[] = [];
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

function scanOther(text: string, extension: string): { comments: Comment[]; values: TextRange[] } {
  const sign = extension === '.py' ? '#' : /^\.[mc]?[tj]s$/.test(extension) ? '//' : '\\{\\{!-*';
  const matches = text.matchAll(new RegExp(`(?<!\\S)${sign} *troupe.*`, 'g'));
  return {
    comments: Array.from(matches, ({ 0: written, index }) => ({ start: index, text: written })),
    values: [],
  };
}
