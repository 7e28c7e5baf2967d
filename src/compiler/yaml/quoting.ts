import type { Located } from '../../diagnostics/positions.ts';
import type { Problem } from '../../diagnostics/report.ts';
import { isTestFile } from '../../system/test-files.ts';
import { readDocuments } from './documents.ts';

/** A value that was meant as text, but holds YAML syntax and so needs quotes. */
export interface UnquotedText {
  start: number;
  end: number;
  /** What the author meant. */
  text: string;
  problem: Problem;
  /** It is an error whatever the lines above it hold. */
  isSure: boolean;
}

/** Keys that hold prose or a condition. */
const PROSE = /^(bot|prompt|description|q|a|fallback|exit|confirm|return|if|else if)$/;
const TEST_PROSE =
  /^(name|user|click|says|contains|never_contains|matches|holds|error|judge|model|text|fails|goal)$/;
const NEVER_EMPTY = /^(bot|prompt|q|a)$/;
const KEY_AND_VALUE = /^( *(?:- +)*(?:([\p{L}\p{N}_][\p{L}\p{N}_ .?!,'-]*|"[^"]*"): +)?)(\S.*)$/u;

/** Quotes that were meant to enclose the text, which is group 1, and are no part of it. */
const QUOTE_SLIPS = [
  { pattern: /^""\s*([^"]+)"{0,2}$/, cause: 'this text stands after its quotes, not between them' },
  { pattern: /^"([^"]+)""$/, cause: 'this text has two closing quotes' },
  { pattern: /^"([^"“”„]+)[“”]$/, cause: 'this text ends in a curly quote, which closes nothing' },
];

export interface SourceLine {
  start: number;
  end: number;
  text: string;
}

export function lineAt(text: string, offset: number): SourceLine {
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  const newline = text.indexOf('\n', start);
  const end = newline < 0 ? text.length : newline;
  return { start, end, text: text.slice(start, end) };
}

/** The value on the line of a syntax error, if that value is the cause and quotes would fix it. */
export function unquotedTextAt(source: Located, offset: number): UnquotedText | undefined {
  const line = lineAt(source.text, offset);
  const [, lead = '', key, rest = ''] = KEY_AND_VALUE.exec(line.text) ?? [];
  const written = rest.trimEnd();
  const isTag = /^!(!|\S*$)/.test(written);
  if (isTag || !/[-:]/.test(lead) || !isBroken(written)) return undefined;
  const isUnclosed = /^("[^"]*|'[^']*|\[[^\]]*|\{[^}]*)$/.test(written);
  if (isUnclosed && /^[[{]/.test(written)) return undefined;

  const start = line.start + lead.length;
  const end = start + written.length;
  const slip = QUOTE_SLIPS.find(({ pattern }) => pattern.test(written));
  if (slip) {
    const text = written.replace(slip.pattern, '$1');
    const problem = needsQuotes(source, start, end, slip.cause, text);
    return { start, end, text, problem, isSure: false };
  }
  const isCondition = key === 'if' || key === 'else if' || key === 'holds';
  const isEnclosed =
    /^(".*"|'.*')$/.test(written) && !(isCondition && /^(["'])[^"']*\1 /.test(written));
  const text = isEnclosed ? written.slice(1, -1) : isUnclosed ? written.slice(1) : written;
  const cause = isUnclosed ? 'this quote is never closed' : causeOf(written, isEnclosed);
  const problem = needsQuotes(source, start, end, cause, text);
  if (isUnclosed) delete problem.fix;
  return { start, end, text, problem, isSure: !isUnclosed && holdsProse(key ?? '', source) };
}

/**
 * Finds text that YAML silently cuts short at " #". A comment that was meant as one has
 * a space after its "#", and seldom a number.
 */
export function textCutByComment(
  source: Located,
  key: string,
  [start, cut]: [number, number],
): Omit<UnquotedText, 'start' | 'end'> | undefined {
  if (!holdsProse(key, source)) return undefined;
  const rest = source.text.slice(cut, lineAt(source.text, cut).end).trimEnd();
  const kept = source.text.slice(start, cut);
  const isInQuotes = kept.split('"').length % 2 === 0 && /^ +#.*"/.test(rest);
  if (!isInQuotes && !/^ ?#([^\s#]| \d)/.test(rest)) return undefined;
  // `exit: default #later` and `exit: #default` are comments all the same.
  if (!kept.includes(' ') && !NEVER_EMPTY.test(key) && !/#\s?\d/.test(rest)) return undefined;
  const text = (kept + rest).trimStart();
  const end = cut + rest.length;
  const cause = 'YAML takes " #" for the start of a comment, and drops the rest of this text';
  const problem = needsQuotes(source, end - text.length, end, cause, text);
  const isSure = isInQuotes || kept === '';
  if (!isSure) delete problem.fix;
  return { text, problem, isSure };
}

/** The problem of a value that needs quotes, with the fixed line. */
export function needsQuotes(
  source: Located,
  start: number,
  end: number,
  message: string,
  text = source.text.slice(start, end),
): Problem {
  const lead = source.text.slice(lineAt(source.text, start).start, start).trimStart();
  const span = source.spanOf(start, end);
  const quoted = inQuotes(text);
  return {
    code: 'yaml-quotes',
    message,
    span,
    remedy: `put the text in quotes:\n${lead}${quoted}`,
    fix: { span, text: quoted },
  };
}

export function inQuotes(text: string): string {
  return /["\\]/.test(text) ? `'${text.replaceAll("'", "''")}'` : `"${text}"`;
}

export function startsWithSign(text: string): string {
  const sign = text.startsWith('{{') ? '{{' : text.charAt(0);
  return `YAML does not read a value that starts with "${sign}" as text`;
}

function holdsProse(key: string, source: Located): boolean {
  if (!PROSE.test(key) && !TEST_PROSE.test(key)) return false;
  return (isTestFile(source.spanOf(0, 0).file) ? TEST_PROSE : PROSE).test(key);
}

function isBroken(value: string): boolean {
  const documents = readDocuments(`key: ${value}`);
  return documents.some(({ errors, warnings }) => errors.length + warnings.length > 0);
}

function causeOf(written: string, isEnclosed: boolean): string {
  if (isEnclosed && /^"[^"]*\\[^"]*"$/.test(written)) {
    return 'between double quotes, YAML takes a backslash for an escape';
  }
  if (/^["']/.test(written)) return 'YAML ends this text at its second quote, but more follows';
  if (/^([[\]{}@`%*&!|>,]|[-?] )/.test(written)) return startsWithSign(written);
  return 'YAML takes the colon in this text for the end of a key';
}
