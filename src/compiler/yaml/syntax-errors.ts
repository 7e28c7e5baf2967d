import type { YAMLError } from 'yaml';
import type { Span } from '../../diagnostics/diagnostic.ts';
import type { Located } from '../../diagnostics/positions.ts';
import type { Problem } from '../../diagnostics/report.ts';
import { BOUNDS } from '../bounds.ts';
import { lexemesOf } from './documents.ts';
import { lineAt, type SourceLine } from './quoting.ts';

/** Typos that make a line invalid. Group 1 is the text before the typo, and group 2 the typo. */
const TYPOS = [
  {
    pattern: /^( *(?:- +)?[\p{L}\p{N}_ -]+|"[^"]*")(：\s*)/u,
    corrected: ': ',
    message: 'this colon is a full-width one, which YAML takes for a letter',
  },
  {
    pattern: /^( *(?:- +)?[\p{L}\p{N}_ -]+|"[^"]*")(:\u00a0|:(?=[^\s/]))/u,
    corrected: ': ',
    message: 'a key needs an ordinary space after its colon',
  },
  {
    pattern: /^( *)(-\u00a0|-(?=\p{L}))/u,
    corrected: '- ',
    message: 'a list item needs an ordinary space after its dash',
  },
  {
    pattern: /^( *)([–—−•] ?)/,
    corrected: '- ',
    message: 'a list item starts with a plain hyphen, and this only looks like one',
  },
];

/** A parser's error, in terms of what the author did. */
export function syntaxProblem(source: Located, error: YAMLError): Problem {
  const [offset, end] = error.pos;
  const line = lineAt(source.text, offset);
  const span = source.spanOf(offset, Math.max(offset + 1, Math.min(end, line.end)));
  if (error.code === 'RESOURCE_EXHAUSTION') return tooDeep(span);
  const known =
    fenceProblem(source) ??
    tabProblem(source, error) ??
    typoProblem(source, offset) ??
    barProblem(source, offset);
  if (known) return known;

  const aboutLine = (
    { start, end, text }: SourceLine,
    message: string,
    remedy: string,
  ): Problem => {
    const span = source.spanOf(start + text.search(/\S|$/), end);
    return { code: 'yaml-syntax', message, span, remedy };
  };
  const isInValue = offset > line.start + line.text.search(/\S|$/);
  if (error.code === 'BLOCK_AS_IMPLICIT_KEY' && isInValue) {
    // The parser points at the value that ran on, and the cause is on the line that it ran into.
    const next = line.end + Math.max(0, source.text.slice(line.end).search(/\S/));
    return aboutLine(
      lineAt(source.text, next),
      'this line is indented under a value, so YAML reads it as more of that value',
      'line it up with the keys beside it or, if it is text, start the text with "|"',
    );
  }
  const isKeyOrItem = /^\s*-( |$)|:( |$)/.test(line.text);
  const isLayout =
    /BAD_INDENT|IMPLICIT_KEY/.test(error.code) ||
    /indicator|implicit|seq-item|scalar at node end/i.test(error.message);
  if (isLayout && isKeyOrItem) {
    return aboutLine(
      line,
      'this line does not line up with the keys or list items around it',
      'start the keys of one mapping, and the dashes of one list, in one column',
    );
  }
  if (isLayout && line.text.trim() !== '') {
    return aboutLine(
      line,
      'this line is neither "key: value" nor a list item',
      'add the colon or, if it is more of the text above, indent it further',
    );
  }
  return {
    code: 'yaml-syntax',
    message: `this is not valid YAML: ${error.message.charAt(0).toLowerCase()}${error.message.slice(1)}`,
    span,
    remedy: 'close each quote and bracket, and put text that holds punctuation in quotes',
  };
}

export function tooDeep(span: Span): Problem {
  return {
    code: 'too-deep',
    message: `lists and mappings are nested more than ${BOUNDS.yamlDepth} deep here`,
    span,
    remedy: 'move the inner steps to a subflow',
  };
}

/** The offset at which brackets or dashes nest too deeply. The parser would take seconds to give up. */
export function nestsTooDeeply(text: string): number | undefined {
  if (text.length < 10_000 || !/(?:[[{][^\]}[{]*){20}|(?:[-?] +){20}/.test(text)) return undefined;
  let [brackets, dashes] = [0, 0];
  for (const { token, offset } of lexemesOf(text)) {
    if (token === '[' || token === '{') brackets++;
    else if (token === ']' || token === '}') brackets--;
    else if (token === '-' || token === '?') dashes++;
    else if (token === '\n') dashes = 0;
    if (brackets + dashes > BOUNDS.yamlDepth) return offset;
  }
  return undefined;
}

function fenceProblem({ text, spanOf }: Located): Problem | undefined {
  const fence = /^```.*/m.exec(text);
  if (!fence) return undefined;
  return {
    code: 'yaml-syntax',
    message: 'this is a Markdown fence, which was copied along with the YAML',
    span: spanOf(fence.index, fence.index + fence[0].length),
    remedy: 'remove each line that starts with ```',
  };
}

function tabProblem(source: Located, error: YAMLError): Problem | undefined {
  const line = [error.pos[0], error.pos[1], lineAt(source.text, error.pos[0]).end + 1]
    .map((offset) => lineAt(source.text, offset))
    .find(({ text }) => /^[ -]*\t\s*\S/.test(text));
  if (!line) return undefined;
  const indent = /^[\s-]*/.exec(line.text)?.[0] ?? '';
  const others = (source.text.slice(line.end).match(/^ *\t/gm) ?? []).length;
  const more =
    others === 0 ? '' : `, here and on ${others} more ${others === 1 ? 'line' : 'lines'}`;
  return {
    code: 'yaml-tab',
    message: 'this line is indented with a tab, which YAML does not allow',
    span: source.spanOf(
      line.start + indent.indexOf('\t'),
      line.start + indent.lastIndexOf('\t') + 1,
    ),
    remedy: `indent with spaces${more}:\n${indent.replaceAll('\t', '  ')}${line.text.slice(indent.length)}`,
  };
}

function typoProblem(source: Located, offset: number): Problem | undefined {
  const line = lineAt(source.text, offset);
  for (const { start, text } of [line, lineAt(source.text, line.end + 1)]) {
    for (const { pattern, corrected, message } of TYPOS) {
      const [whole, before = ''] = pattern.exec(text) ?? [];
      if (whole === undefined) continue;
      const span = source.spanOf(start + before.length, start + whole.length);
      const remedy = `write:\n${(before + corrected + text.slice(whole.length)).trim()}`;
      return { code: 'yaml-syntax', message, span, remedy, fix: { span, text: corrected } };
    }
  }
  return undefined;
}

function barProblem(source: Located, offset: number): Problem | undefined {
  const { start, text } = lineAt(source.text, offset);
  const at = text.search(/[｜│¦＞](?<=: +.)[+-]? *$/);
  return at < 0 ? undefined : { code: 'yaml-syntax', ...lookAlikeBar(source, start + at) };
}

/** A look-alike of `|` or `>` above lines that happen to be valid as a plain value. */
export function lookAlikeBarAt(
  source: Located,
  offset: number,
  written: string,
): Problem | undefined {
  if (!/^[｜│¦＞][+-]? *\n/.test(written)) return undefined;
  return { code: 'look-alike', ...lookAlikeBar(source, offset) };
}

function lookAlikeBar(source: Located, offset: number): Omit<Problem, 'code'> {
  const { start, text } = lineAt(source.text, offset);
  const at = offset - start;
  const span = source.spanOf(offset, offset + 1);
  const meant = text[at] === '＞' ? '>' : '|';
  return {
    message: `this only looks like "${meant}", so the lines below are not read as a block of text`,
    span,
    remedy: `write:\n${text.slice(0, at).trimStart()}${meant}${text.slice(at + 1).trimEnd()}`,
    fix: { span, text: meant },
  };
}
